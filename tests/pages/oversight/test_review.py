import pytest

from memories.models import Memory, Review
from tests.support.bot import said
from tests.support.visitor import Tab, words_of


def waiting():
    return list(Review.objects.filter(state="open").select_related("memory").order_by("created_at"))


def lessons(bot):
    return bot.recall("Peru")["context"].partition("[Lessons]\n")[2]


def decide_many(visitor, verdict, items, **form):
    query = {"verdict": verdict, "selected": [f"{one.pk}:{one.memory.seq}" for one in items]}
    return words_of(
        visitor.post(visitor.url("decide_reviews"), form, query_params=query, follow=True)
    )


@pytest.fixture
def item(bot):
    bot.public.say("stop calling me buddy")
    return waiting()[0]


def test_an_item_shows_its_evidence_and_what_approving_adds_to_the_prompt(reviewer, bot, item):
    page = reviewer.read("reviews")
    assert "stop calling me buddy" in page
    assert 'Added: - Do not call them "buddy"' in page
    assert lessons(bot) == ""


def test_each_queue_and_state_has_an_address_and_an_item_keeps_its_own(reviewer, item):
    assert "buddy" in reviewer.read("review_queue", "amendment", "open")
    assert "buddy" not in reviewer.read("review_queue", "conflict", "open")
    assert reviewer.get(reviewer.url("review_queue", "junk", "open")).status_code == 404

    reviewer.submit("reject_review", item.pk, revision=item.memory.seq, reason="Said in jest")
    assert "Nothing awaits review" in reviewer.read("reviews")
    page = words_of(reviewer.get(reviewer.url("review", item.pk), follow=True))
    assert f"Rejected by {reviewer.user.username}" in page
    assert "Said in jest" in page


def test_an_approved_lesson_is_in_force_until_an_administrator_revokes_it(
    reviewer, owner, bot, item
):
    reviewer.submit("approve_review", item.pk, revision=item.memory.seq)
    assert "buddy" in lessons(bot)
    assert "Revoke" not in reviewer.read("review_queue", "all", "approved")
    assert "Revoke" in owner.read("review_queue", "all", "approved")

    owner.submit("revoke", item.memory_id)
    assert lessons(bot) == ""


def test_a_lesson_can_be_previewed_and_approved_in_other_words_for_everyone(reviewer, bot, item):
    text = "Use no nicknames"
    assert f"Added: - {text}" in words_of(reviewer.submit("review_dry_run", item.pk, text=text))

    reviewer.submit("approve_review", item.pk, revision=item.memory.seq, text=text, reach="persona")
    assert lessons(bot.but(user="bo")) == f"- {text}"


def test_a_rejection_needs_a_reason(reviewer, item):
    response = reviewer.submit("reject_review", item.pk, revision=item.memory.seq, reason=" ")
    assert (response.status_code, waiting()) == (422, [item])


def test_a_stale_decision_is_refused_and_keeps_what_was_typed(reviewer, operator, item):
    operator.act({"id": item.memory_id}, "adjust", importance=0.9)
    response = reviewer.submit("reject_review", item.pk, revision=item.memory.seq, reason="Too odd")
    assert "changed after you opened it" in words_of(response)
    assert "Too odd" in words_of(response)
    assert waiting() == [item]


def test_a_decision_leads_to_the_next_item_of_the_same_queue(reviewer, bot, item):
    bot.public.say("shorter answers please")
    following, queue = waiting()[1], reviewer.url("review_queue", "amendment", "open")
    response = reviewer.post(
        f"{reviewer.url('approve_review', item.pk)}?then={following.pk}",
        {"revision": item.memory.seq},
        headers={
            "HX-Request": "true",
            "HX-Current-URL": f"http://testserver{queue}?item={item.pk}",
        },
    )
    assert response["HX-Redirect"] == f"{queue}?item={following.pk}"


def test_a_bulk_decision_says_what_it_skipped_and_why(reviewer, operator, bot, item):
    bot.public.but(user="bo").say("shorter answers please")
    bot.but(user="cy").say("stop calling me chief")
    items = waiting()
    operator.post(f"/reviews/{item.pk}/approve")

    page = decide_many(reviewer, "reject", items, reason="Not now")
    assert "Rejected 1." in page
    assert "Skipped 1: This item has already been decided" in page
    assert "Skipped 1: This needs the grant to see private text" in page
    assert waiting() == items[2:]


def test_a_conflict_shows_the_fact_that_it_would_replace(reviewer, bot):
    for persona, city in [("miku", "York"), ("rook", "Leeds")]:
        said = {"text": f"I live in {city}", "sent_at": "2024-03-01T12:00:00Z"}
        bot.public.but(persona=persona).say(said)
    page = reviewer.read("review_queue", "conflict", "open")
    assert "It would replace Lives in York" in page
    assert "Removed: - Lives in York" in page


def test_upholding_a_report_hides_the_memory(reviewer, bot):
    bot.public.say("I live in York")
    bot.act(bot.find("York"), "report", note="I was joking")
    assert "Approved 1." in decide_many(reviewer, "approve", waiting())
    assert "York" not in bot.prompt("where do I live?")


def test_the_dry_run_shows_nothing_private_without_the_grant_whatever_the_policy(
    reviewer, owner, operator, bot, item
):
    bot.say("I am allergic to peanuts", "my buddy keeps alpacas")
    operator.post("/settings", settings={"private_in_public": "always"})
    assert "alpacas" in owner.read("reviews")
    assert "alpacas" not in reviewer.read("reviews")


def test_correcting_a_reported_memory_needs_other_words(reviewer, bot):
    bot.public.say("I live in York")
    bot.act(bot.find("York"), "report", note="I have moved")
    [item] = waiting()
    for text in ("Lives in York", "Lives in Leeds"):
        assert bot.texts() == ["Lives in York"]
        reviewer.submit("approve_review", item.pk, revision=item.memory.seq, text=text)
    assert bot.texts() == ["Lives in Leeds"]


def test_the_dry_run_of_a_lesson_for_everyone_says_each_thing_once(reviewer, operator):
    operator.add("Miku is cheerful", "core")
    operator.public.post("/amendments", text="Keep answers short", reach="persona")
    assert reviewer.read("reviews").count("Miku is cheerful") == 1


def approve(visitor, item, **form):
    address = visitor.url("approve_review", item.pk)
    return Tab(visitor, visitor.post(address, {"revision": item.memory.seq} | form))


def test_a_members_note_on_a_public_memory_is_private(reviewer, owner, bot):
    bot.public.say("I live in Leeds")
    fact = bot.find("Leeds")
    bot.act(fact, "report", note="I left to get away from my ex")
    assert "my ex" in owner.read("reviews")
    assert "my ex" not in reviewer.read("reviews")
    assert "What they wrote is private" in reviewer.read("reviews")

    bot.act(fact, "adjust", importance=0.1, reason="It reminds me of my ex")
    assert "my ex" in owner.read("memory_timeline", fact["id"])
    assert "my ex" not in reviewer.read("memory_timeline", fact["id"])


@pytest.mark.parametrize(
    ("proposed", "form"),
    [("room", {}), ("persona", {}), ("member", {"reach": "persona"})],
)
def test_a_private_lesson_for_others_becomes_public_only_by_choice(owner, bot, proposed, form):
    bot.post("/amendments", text="Make no jokes about divorce", reach=proposed)
    [item] = waiting()
    asked = approve(owner, item, **form)
    assert "becomes public" in asked.words
    if proposed != "member":
        assert "Skipped 1" in decide_many(owner, "approve", [item])
    assert waiting() == [item]

    asked.tick("publish").send()
    assert Memory.objects.active().get(kind="lesson").privacy == "public"


def test_a_private_lesson_for_its_member_is_approved_as_it_is(owner, bot):
    bot.post("/amendments", text="Make no jokes about divorce")
    assert approve(owner, waiting()[0]).status == 302
    assert Memory.objects.active().get(kind="lesson").privacy == "private"


def test_the_lesson_that_was_approved_last_is_in_force(owner, bot):
    for text in ("Keep replies short", "Give long replies"):
        bot.post("/amendments", text=text, about="length")
    for item in reversed(waiting()):
        approve(owner, item)
    assert lessons(bot).strip() == "- Keep replies short"


def test_a_held_fact_that_a_later_one_has_replaced_says_so_when_approved(owner, operator):
    operator.post("/settings", settings={"review_third_party": True})
    operator.say(said("My sister lives in Leeds", "2024-01-01T10:00:00Z"))
    operator.say(said("My sister lives in York", "2024-06-01T10:00:00Z"))
    older, newer = waiting()
    approve(owner, newer)
    assert "a later statement replaces it" in decide_many(owner, "approve", [older])


@pytest.mark.parametrize("emptied", ["", " \r\n"])
def test_an_edit_that_is_left_empty_approves_nothing(reviewer, item, emptied):
    assert "Give the words" in approve(reviewer, item, text=emptied).words
    assert waiting() == [item]


def test_the_queue_lists_an_edited_lesson_in_the_words_that_were_approved(reviewer, item):
    approve(reviewer, item, text="Use no nicknames", reason="Broader")
    page = reviewer.read("review_queue", "all", "approved")
    assert "Use no nicknames" in page
    assert "Broader" in page
    assert "Do not call them" not in page
