from datetime import timedelta

import pytest
from django.utils import timezone

from governance.operations import retention
from memories.policy import Policy
from tests.support.bot import said
from tests.support.model_server import Raw
from tests.support.visitor import Visitor, words_of


@pytest.fixture
def everywhere(owner):
    return Visitor(user=owner.user)


def in_force(operator):
    return operator.get("/settings")["settings"]


def test_every_setting_has_a_field(everywhere):
    page = everywhere.get(everywhere.url("default_settings")).text
    assert [name for name in Policy.model_fields if f'name="{name}"' not in page] == []


def test_a_guild_follows_the_defaults_until_it_sets_its_own_and_again_once_it_clears_it(
    everywhere, administrator, operator
):
    everywhere.submit("default_settings", recall_limit=7, review_sensitive="True")
    assert (in_force(operator)["recall_limit"], in_force(operator)["review_sensitive"]) == (7, True)

    administrator.submit("settings", recall_limit=9, review_sensitive="False", cooldown_minutes=0)
    own = {"recall_limit": 9, "review_sensitive": False, "cooldown_minutes": 0}
    assert operator.get("/settings")["overrides"] == own

    administrator.open_form("settings").send(**dict.fromkeys(own, ""))
    assert operator.get("/settings")["overrides"] == {}
    assert in_force(operator)["recall_limit"] == 7


@pytest.mark.parametrize("typed", ["0", "many", "1e400", "nan"])
def test_one_bad_value_saves_nothing(administrator, operator, typed):
    response = administrator.submit("settings", recall_limit=typed, window_messages=5)
    assert (response.status_code, operator.get("/settings")["overrides"]) == (422, {})


def test_shortening_retention_waits_for_those_very_numbers_to_be_confirmed(owner, operator):
    operator.say(said("I keep newts", timezone.now() - timedelta(days=400)), "I play oboe")
    operator.say(said("I fear moths", timezone.now() - timedelta(days=10)))
    asked = owner.open_form("settings").send(retention_semantic_days=300)
    assert "Erase facts from before" in asked.words
    assert "(1 now)" in asked.words
    again = asked.tick("confirmed").send(retention_semantic_days=3)
    assert "(2 now)" in again.words
    assert in_force(operator)["retention_semantic_days"] == 0

    again.tick("confirmed").send()
    assert in_force(operator)["retention_semantic_days"] == 3
    assert retention.erase_some(operator.member.guild) == 2
    assert owner.submit("settings", retention_semantic_days=60).status_code == 302


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("ready", "answered in"),
        (Raw(401), "The endpoint answered with status 401."),
        (Raw(body={"hello": "world"}), "The endpoint's answer was not in OpenAI's format."),
    ],
)
def test_the_connection_test_asks_the_model_once(administrator, model, answer, outcome):
    model.answer(answer)
    assert f"Language model: {outcome}" in words_of(administrator.submit("check_models"))
    assert len(model.requests) == 1


def test_with_no_model_only_the_embeddings_are_tested(everywhere):
    page = words_of(everywhere.submit("check_default_models"))
    assert ("Embeddings: answered" in page, "Language model" in page) == (True, False)


def test_a_guild_can_be_renamed(administrator):
    administrator.submit("rename_guild", name="Book club")
    assert "Name Book club" in administrator.read("settings")
