from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from governance.access import actors, links
from governance.models import Link, Membership
from tests.support.visitor import Visitor, words_of

PASSWORD = "a long walk by the river"
NEW_ACCOUNT = {"username": "robin", "password1": PASSWORD, "password2": PASSWORD}
SYSTEM = actors.system()


@pytest.fixture
def every_kind(bot, guild):
    bot.say("I live in Leeds")
    return [
        links.for_first_owner(),
        links.for_invitation(SYSTEM, guild, role="reviewer"),
        links.for_recovery(SYSTEM, User.objects.create_user("lost")),
        links.for_member(SYSTEM, bot.member),
    ]


def test_a_preview_neither_uses_a_link_nor_learns_about_the_member(every_kind):
    previewer = Visitor()
    for link in every_kind:
        assert previewer.head(link).status_code == 200
        assert "Sam" not in previewer.get(link).text
    assert not Link.objects.exclude(used_at=None)
    assert previewer.get("/me/").status_code == 403


def test_an_expired_link_says_so(every_kind):
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    for link in every_kind:
        assert "has expired" in words_of(Visitor().post(link, NEW_ACCOUNT))


def test_the_first_link_makes_one_owner(database):
    link, visitor = links.for_first_owner(), Visitor()
    assert "Connect a bot" in words_of(visitor.post(link, NEW_ACCOUNT, follow=True))
    assert Visitor().post(link, NEW_ACCOUNT | {"username": "late"}).status_code == 404
    assert [(one.username, one.is_superuser) for one in User.objects.all()] == [("robin", True)]


def test_a_refused_form_leaves_the_link_usable(database):
    link = links.for_first_owner()
    weak = Visitor().post(link, NEW_ACCOUNT | {"password1": "123", "password2": "123"})
    assert "too short" in words_of(weak)
    assert Visitor().post(link, NEW_ACCOUNT).status_code == 302


def test_an_invitation_makes_an_account_with_its_role(guild):
    link = links.for_invitation(SYSTEM, guild, role="auditor", sees_private=True)
    assert Visitor().post(link, NEW_ACCOUNT).url == f"/g/{guild.pk}/"
    granted = Membership.objects.values_list("user__is_superuser", "role", "sees_private")
    assert granted.get() == (False, "auditor", True)


def test_an_invitation_can_be_accepted_with_an_existing_account(guild, outsider):
    assert outsider.get(outsider.url("home")).status_code == 404
    outsider.post(links.for_invitation(SYSTEM, guild, role="reviewer"))
    assert outsider.get(outsider.url("home")).status_code == 200


def test_recovery_sets_a_password_and_ends_other_sessions(owner):
    link, visitor = links.for_recovery(SYSTEM, owner.user), Visitor()
    visitor.post(link, {"new_password1": PASSWORD, "new_password2": PASSWORD})
    assert User.objects.get().check_password(PASSWORD)
    assert visitor.get("/account/").status_code == 200
    assert owner.get("/account/").status_code == 302
    assert Visitor().get(link).status_code == 404


def test_a_members_link_opens_their_page_once_and_no_staff_page(bot, guild):
    bot.say("I live in Leeds")
    link, member = links.for_member(SYSTEM, bot.member), Visitor()
    assert "Lives in Leeds" in words_of(member.post(link, follow=True))
    assert member.get(f"/g/{guild.pk}/").url.startswith("/sign-in/")
    assert Visitor().post(link).status_code == 404
