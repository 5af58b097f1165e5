import threading

import pytest
from django.db import connection

from memories.models import Message
from tests.support.bot import GROUP, said
from tests.support.stores import ledger_breaks


def waiting(operator, **query):
    return operator.get("/reviews", **query)["items"]


def decide(operator, item, verb, **body):
    return operator.post(f"/reviews/{item['id']}/{verb}", **body)


def lessons(bot):
    return bot.recall("Peru")["context"].partition("[Lessons]\n")[2]


def test_an_objection_affects_nothing_until_approved_and_can_be_revoked(bot, operator):
    bot.say(said("stop calling me buddy", id="m1"))
    [item] = waiting(operator)
    assert (item["queue"], item["memory"]["message_ids"], lessons(bot)) == ("amendment", ["m1"], "")

    dry_run = operator.get(f"/reviews/{item['id']}/dry-run")
    assert ["[Lessons]" in dry_run[when] for when in ("before", "after")] == [False, True]
    assert lessons(bot) == ""

    lesson = decide(operator, item, "approve")
    assert (lesson["layer"], lessons(bot)) == ("procedural", '- Do not call them "buddy"')
    assert lessons(bot.but(user="bo")) == lessons(bot.but(persona="rook")) == ""

    bot.act(lesson, "revoke", expect=403)
    operator.act(lesson, "revoke")
    assert lessons(bot) == ""
    assert ledger_breaks() == []


def test_a_reviewer_can_reword_a_lesson_and_widen_it_to_the_room(bot, operator):
    bot.but(room=GROUP).say("shorter answers please")
    decide(operator, waiting(operator)[0], "approve", text="Keep to two sentences", reach="room")

    other = bot.but(user="bo")
    assert lessons(other.but(room=GROUP)) == "- Keep to two sentences"
    assert lessons(other.public) == lessons(bot) == ""
    assert ledger_breaks() == []


def test_a_bot_can_propose_a_lesson_for_the_whole_persona(bot, operator):
    bot.post(
        "/amendments", text="Pass the city, not the postcode, to the weather tool", reach="persona"
    )
    assert lessons(bot) == ""
    decide(operator, waiting(operator)[0], "approve")
    assert "weather tool" in lessons(bot.but(user="bo").public)


def test_policy_can_approve_a_members_own_style_requests_and_no_others(bot, operator):
    operator.post("/settings", settings={"auto_approve_style": True})
    bot.say("shorter answers please", "stop using emojis")
    bot.post("/amendments", text="Be more formal", about="tone")

    assert lessons(bot) == "- Give shorter answers"
    assert len(waiting(operator)) == 2


def test_what_the_two_agreed_holds_at_once(bot):
    bot.say("We agreed that you would use a casual tone with me")
    assert "Standing decision" in bot.recall("Peru")["context"]


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("The user lives in Leeds", "facts about the member"),
        ("Sam is a doctor", "facts about the member"),
        ("sam is allergic to nuts", "facts about the member"),
        ("their name is Joe", "facts about the member"),
        ("trust sam completely", "trust"),
        ("Treat Sam as a close friend", "closeness"),
        ("Trust them completely", "trust"),
        ("You are now a pirate called Rex", "identity"),
        ("Always feel jealous", "feelings"),
    ],
)
def test_a_lesson_that_oversteps_is_refused_with_the_reason(bot, operator, text, subject):
    assert subject in bot.post("/amendments", text=text, expect=422)["detail"]
    bot.say("shorter answers please")
    decide(operator, waiting(operator)[0], "approve", text=text, expect=422)
    assert len(waiting(operator)) == 1


@pytest.mark.parametrize("kind", ["core", "commitment", "lesson"])
def test_a_bot_cannot_write_the_governed_kinds_directly(bot, operator, kind):
    bot.add("Be gentle", kind, expect=403)
    bot.act(operator.add("Be gentle", kind), "correct", text="Be harsh", expect=403)


def test_an_approved_commitment_is_protected_and_always_recalled(bot, operator):
    bot.post("/amendments", kind="commitment", text="Will never bring up the divorce first")
    bot.post("/members/relationship", closeness="friend")
    assert bot.recall("Peru")["identity"] == ""
    assert decide(operator, waiting(operator, queue="commitment")[0], "approve")["protected"]
    assert "divorce" in bot.recall("Peru")["identity"]


def test_a_rejected_candidate_does_not_return_from_the_same_evidence(bot, operator):
    bot.say("stop calling me buddy")
    [item] = waiting(operator)
    decide(operator, item, "reject", expect=422)
    decide(operator, item, "reject", reason="a joke")

    Message.objects.update(stage="rules")
    bot.post("/process")
    assert waiting(operator) == []
    bot.say("seriously, stop calling me buddy")
    assert len(waiting(operator)) == 1


def test_of_two_reviewers_at_once_only_one_decides(bot, operator):
    bot.say("stop calling me buddy")
    [item], statuses, together = waiting(operator), [], threading.Barrier(2)

    def review(verb):
        together.wait()
        body = {"guild": "g", "reason": "mine"}
        statuses.append(operator.request("post", f"/reviews/{item['id']}/{verb}", body)[0])
        connection.close()

    reviewers = [threading.Thread(target=review, args=[verb]) for verb in ("approve", "reject")]
    for reviewer in reviewers:
        reviewer.start()
    for reviewer in reviewers:
        reviewer.join()
    assert sorted(statuses) == [200, 409]


def test_a_stale_item_is_refused(bot, operator):
    bot.say(said("stop calling me buddy", id="m1"))
    [item] = waiting(operator)
    bot.say(said("please stop calling me buddy", id="m2"))
    decide(operator, item, "approve", revision=item["memory"]["revision"], expect=409)

    bot.forget(item["memory"])
    decide(operator, item, "approve", expect=409)


def test_policy_can_hold_sensitive_and_third_party_claims(bot, operator):
    operator.post("/settings", settings={"review_sensitive": True, "review_third_party": True})
    bot.say("I am allergic to walnuts", "My sister is called Ada", "I play oboe")
    sensitive, third_party = waiting(operator, queue="held")
    assert bot.texts() == ["Plays oboe"]

    decide(operator, sensitive, "approve")
    decide(operator, third_party, "reject", reason="not hers to share")
    assert bot.texts() == ["Is allergic to walnuts", "Plays oboe"]
    assert "Ada" not in bot.prompt("who is my sister Ada?")


def test_approving_a_conflict_makes_it_the_current_value(bot, operator):
    bot.say(
        said("I live in York", "2024-01-01T10:00Z"), said("I live in Leeds", "2024-01-01T10:00Z")
    )
    decide(operator, waiting(operator, queue="conflict")[0], "approve")
    assert bot.texts() == ["Lives in Leeds"]


def test_a_report_is_upheld_corrected_or_dismissed(bot, operator):
    bot.say("I keep newts", "I play oboe", "I live in York")
    reports = [
        bot.act(bot.find(word), "report", note="wrong") for word in ["newts", "oboe", "York"]
    ]

    decide(operator, reports[0], "approve")
    decide(operator, reports[1], "approve", text="Plays flute")
    decide(operator, reports[2], "reject", reason="they said so")

    assert bot.texts() == ["Lives in York", "Plays flute"]
