from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from console.runtime import address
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


def test_an_invitation_takes_no_role_away_and_stays_usable(guild, administrator, owner):
    link = links.for_invitation(SYSTEM, guild, role="reviewer")
    for answer in (administrator.get(link), administrator.post(link), owner.post(link)):
        assert "staff already" in words_of(answer)
    assert Membership.objects.get().role == "administrator"
    assert Visitor().post(link, NEW_ACCOUNT).status_code == 302


def test_a_recovery_link_ends_with_a_newer_one_or_a_new_password(owner):
    first, second = (links.for_recovery(SYSTEM, owner.user) for _ in range(2))
    Visitor(user=owner.user)  # signing in changes no password
    assert [Visitor().get(link).status_code for link in (first, second)] == [404, 200]
    owner.user.set_password(PASSWORD)
    owner.user.save()
    assert Visitor().get(second).status_code == 404


def test_the_command_prints_the_address_that_was_served(owner, settings, tmp_path, capsys):
    settings.DATA_DIR, settings.PUBLIC_URL = tmp_path, (usual := settings.PUBLIC_URL)
    address.listen_at("127.0.0.1", 9000)
    settings.PUBLIC_URL = usual  # as in the command's own process
    call_command("loginlink")
    assert capsys.readouterr().out.startswith("http://127.0.0.1:9000/link/")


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


def test_a_tab_does_not_act_on_the_member_that_a_later_tab_opened(bot):
    elsewhere, browser = bot.but(guild="another"), Visitor()
    for one in (bot, elsewhere):
        one.say("I live in Leeds")
    browser.post(links.for_member(SYSTEM, bot.member))
    first_tab = browser.open_form("own_erase")
    browser.post(links.for_member(SYSTEM, elsewhere.member))
    assert "out of date" in first_tab.send().words
    assert "Lives in Leeds" in browser.read("own_facts")
