import re
from datetime import timedelta

from django.utils import timezone

from governance.models import ApiKey, Link, Membership
from tests.support.bot import Bot
from tests.support.visitor import Visitor, words_of


def secret_in(response):
    return re.search(r'<pre id="secret">(.+?)</pre>', response.text)[1]


def test_a_new_key_is_shown_once_and_works_in_its_guild_until_revoked(owner):
    token = secret_in(owner.submit("new_key", name="Discord", role="bot", guilds="another"))
    bot = Bot(token)
    bot.say("I live in Leeds")
    bot.but(guild="another").post("/recall", text="hi", expect=404)
    assert token not in owner.read("access")

    Visitor(user=owner.user).submit("revoke_key", ApiKey.objects.get().pk)
    bot.post("/recall", text="hi", expect=401)
    assert "Revoked just now" in owner.read("access")


def test_the_owner_gives_a_key_its_guilds_its_expiry_and_its_proxy_defaults(owner):
    everywhere, proxy = Visitor(user=owner.user), {"default_user": "sam", "default_persona": "miku"}
    form = {"name": "Tavern", "role": "bot", "guilds": "g\r\n\r\n h ", "lifetime": 30, **proxy}
    assert "needs a room kind" in words_of(everywhere.submit("new_global_key", **form))

    everywhere.submit("new_global_key", **form, default_room_kind="dm")
    key = ApiKey.objects.get()
    assert key.guilds == ["g", "h"]
    assert timedelta(days=29) < key.expires_at - timezone.now() <= timedelta(days=30)
    assert "For sam with miku, direct message" in everywhere.read("all_keys")


def test_an_administrator_neither_sees_nor_revokes_a_key_that_reaches_further(administrator, bot):
    assert bot.key[:10] not in administrator.read("access")
    revoking = Visitor(user=administrator.user).submit("revoke_key", ApiKey.objects.get().pk)
    assert revoking.status_code == 404


def test_an_invitation_gives_the_role_and_the_grant_that_were_chosen(owner, outsider):
    outsider.post(secret_in(owner.submit("invite", role="auditor", sees_private="on")))
    joined = Membership.objects.get(guild=owner.guild)
    assert (joined.user, joined.role, joined.sees_private) == (outsider.user, "auditor", True)


def test_a_withdrawn_invitation_no_longer_opens(administrator):
    link = secret_in(administrator.submit("invite", role="reviewer"))
    assert "An invitation, which expires" in administrator.read("access")
    administrator.submit("uninvite", Link.objects.get().pk)
    assert Visitor().get(link).status_code == 404


def test_an_administrator_without_the_grant_cannot_give_it_to_anyone(administrator):
    own = Membership.objects.get()
    administrator.submit("change_role", own.pk, role="administrator", sees_private="on")
    administrator.submit("invite", role="reviewer", sees_private="on")
    assert (Membership.objects.get().sees_private, Link.objects.get().sees_private) == (
        False,
        False,
    )


def test_the_grant_and_a_removal_take_effect_at_once(owner, reviewer, bot):
    bot.say("stop calling me buddy")
    membership = Membership.objects.get()
    assert "buddy" not in reviewer.read("reviews")

    owner.submit("change_role", membership.pk, role="reviewer", sees_private="on")
    assert "buddy" in reviewer.read("reviews")

    owner.submit("remove_staff", membership.pk)
    assert reviewer.get(reviewer.url("reviews")).status_code == 404
