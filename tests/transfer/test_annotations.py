import pytest

from tests.api.routes import raw
from tests.support.bot import said
from tests.transfer.samples import mem0

QUIZ = {"source": "quiz <b>", "nested": {"名前": [1.5, None]}}
UNTIL = "2999-01-01T00:00:00Z"
WHOSE = {"guild": "g", "user": "sam"}


def notes(bot):
    fields = ("metadata", "tags", "expires_at")
    return {one["text"]: [one[name] for name in fields] for one in bot.memories()}


@pytest.mark.parametrize("format", ["confidante", "markdown"])
def test_metadata_tags_and_expiry_survive_export_and_import(bot, bring, format):
    bot.say(said("I live in Leeds", metadata=QUIZ, tags=["home"]))
    bot.act(bot.add("Likes plums", metadata=QUIZ, expires_at=UNTIL), "adjust", tags=["food"])
    exported = raw(bot, "/members/export", "get", query_params=WHOSE | {"format": format})
    bring(format, exported.getvalue(), guild="copy")
    assert notes(bot.but(guild="copy")) == notes(bot)
    assert notes(bot)["Likes plums"] == [QUIZ, ["food"], UNTIL]


def test_mem0s_metadata_categories_run_and_last_day_come_too(bot, bring):
    more = {"categories": ["food"], "runId": "r1", "expirationDate": "2998-12-31"}
    bring("mem0", mem0("Likes plums", metadata=QUIZ, **more))
    assert "come without" in bring("mem0", mem0("Likes figs", metadata={"a": "b" * 99_999}))
    assert notes(bot) == {
        "Likes plums": [QUIZ | {"run_id": "r1"}, ["food"], UNTIL],
        "Likes figs": [{}, [], None],
    }
