import pytest

from tests.api.routes import raw
from tests.support.bot import said

QUIZ = {"source": "quiz <b>", "nested": {"名前": [1.5, None]}}
UNTIL = "2999-01-01T00:00:00Z"
WHOSE = {"guild": "g", "user": "sam"}


def notes(bot):
    fields = ("metadata", "tags", "expires_at")
    return {one["text"]: [one[name] for name in fields] for one in bot.memories()}


@pytest.mark.parametrize("format", ["confidante"])
def test_metadata_tags_and_expiry_survive_export_and_import(bot, bring, format):
    bot.say(said("I live in Leeds", metadata=QUIZ, tags=["home"]))
    bot.act(bot.add("Likes plums", metadata=QUIZ, expires_at=UNTIL), "adjust", tags=["food"])
    exported = raw(bot, "/members/export", "get", query_params=WHOSE | {"format": format})
    bring(format, exported.getvalue(), guild="copy")
    assert notes(bot.but(guild="copy")) == notes(bot)
    assert notes(bot)["Likes plums"] == [QUIZ, ["food"], UNTIL]
