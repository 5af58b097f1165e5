from io import BytesIO
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.test import Client

from governance.access import actors
from governance.models import AuditEntry
from governance.transfer import paging
from governance.transfer.exporting import service
from tests.support.stores import ledger_breaks
from tests.support.visitor import as_member

both_formats = pytest.mark.parametrize("format", ["confidante", "markdown"])


@pytest.fixture
def sam(bot):
    bot.say("I collect brass keys")
    bot.public.say("I live in Leeds")
    bot.but(user="kit", user_name="Kit").public.say("I play the oboe")
    return bot


def text_of(response):
    assert response.status_code == 200
    assert response["Content-Disposition"].startswith("attachment")
    assert "no-store" in response["Cache-Control"]
    content = response.getvalue()
    if response["Content-Type"] == "application/zip":
        zipped = ZipFile(BytesIO(content))
        content = b"".join(map(zipped.read, zipped.namelist()))
    return content.decode()


def by_key(bot, path, **query):
    client = Client(headers={"Authorization": f"Bearer {bot.key}"})
    return client.get(f"/api/v1{path}", {"guild": "g"} | query)


@both_formats
def test_private_text_needs_the_grant(sam, owner, administrator, format):
    for address in (owner.url("export_guild"), owner.url("export_member", sam.member.pk)):
        assert "brass keys" in text_of(owner.get(address, {"format": format}))
        without = text_of(administrator.get(address, {"format": format}))
        assert "Leeds" in without
        assert "brass" not in without


def test_an_export_without_private_text_still_imports(sam, administrator, bring):
    sam.forget(sam.find("brass"), mode="block")
    sam.say("I live in Hull")
    archive = text_of(administrator.get(administrator.url("export_guild")))
    assert "tombstone" not in archive
    assert "without the grant" in bring("confidante", archive, guild="copy")
    assert sam.but(guild="copy").texts(status="superseded") == ["Lives in Leeds"]
    assert not ledger_breaks()


def test_each_export_is_audited(sam, owner):
    owner.get(owner.url("export_member", sam.member.pk))
    entry = AuditEntry.objects.get(action="member.exported")
    assert entry.actor == f"user:{owner.user.pk}"
    assert entry.details == {"member": sam.member.pk, "format": "confidante", "private_text": True}


def test_other_staff_cannot_export(sam, reviewer, outsider):
    for address in (reviewer.url("export_guild"), reviewer.url("export_member", sam.member.pk)):
        assert (reviewer.get(address).status_code, outsider.get(address).status_code) == (403, 404)


@both_formats
def test_a_member_gets_all_of_their_own_and_no_one_elses(sam, format):
    visitor = as_member(sam.member)
    text = text_of(visitor.get(visitor.url("export_own"), {"format": format}))
    assert "brass keys" in text
    assert "oboe" not in text


@both_formats
def test_a_bot_exports_a_member_but_not_for_an_onlooker(sam, format):
    assert "brass" in text_of(by_key(sam, "/members/export", user="sam", format=format))
    assert "brass" not in text_of(by_key(sam, "/members/export", user="sam", actor="kit"))


def test_a_guild_takes_an_operator_key(sam, operator):
    assert by_key(sam, "/guilds/export").status_code == 403
    assert "oboe" in text_of(by_key(operator, "/guilds/export", format="markdown"))
    assert by_key(operator, "/guilds/export", format="xml").status_code == 422


@both_formats
def test_what_is_erased_during_a_download_is_not_sent(sam, format):
    sam.send(*[f"Note number {n} about herons" for n in range(2 * paging.ROWS_AT_ONCE)], "Quokka")
    member = sam.member
    content = service.download(actors.system(), member.guild, member, format).content
    assert b"herons" in next(content)
    assert sam.post("/members/erase", persona=...)["state"] == "complete"
    assert b"Quokka" not in b"".join(content)


def test_the_command_overwrites_nothing_and_keeps_the_file_private(sam, command, tmp_path):
    command("export", "confidante", tmp_path / "g.jsonl")
    assert (tmp_path / "g.jsonl").stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="already exists"):
        command("export", "confidante", tmp_path / "g.jsonl")
    with pytest.raises(CommandError, match="there is none called"):
        command("export", "confidante", "--user", "nobody")
