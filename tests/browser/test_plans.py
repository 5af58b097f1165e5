"""The dialogs that show what an act will reach, and offer what else mentions it."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import PHONE, assert_accessible, click

pytestmark = pytest.mark.browser

HOME, CYCLES, CHOIR = "Lives in Zennor", "Cycles around Zennor", "Sings in the Zennor choir"


@pytest.fixture
def bot(live_bot):
    bot = live_bot.public
    bot.say("I live in Zennor")
    for text in (CYCLES, CHOIR):
        bot.add(text)
    return bot


@pytest.fixture
def address(bot, open_guild):
    return f"{open_guild(bot.guild)}memories/{bot.find(HOME)['id']}/"


def press(page, name):
    click(page.get_by_role("button", name=name, exact=True))


def tick(page, name):
    with page.expect_response(lambda answer: answer.request.method == "POST"):
        page.get_by_role("checkbox", name=name).check()
    expect(page.locator(".htmx-request")).to_have_count(0)


@pytest.mark.parametrize("in_dialog", [True, False], ids=["dialog", "page of its own"])
def test_erasing_takes_what_is_ticked_and_leaves_the_rest(page, bot, address, in_dialog):
    page.set_viewport_size(PHONE["viewport"])
    page.goto(address if in_dialog else f"{address}forget/")
    if in_dialog:
        click(page.get_by_role("link", name="Forget"))
    page.get_by_role("radio", name="Erase It is destroyed").check()
    page.get_by_label("Reason").fill("They asked")
    expect(page.locator(".reach")).to_contain_text("1 memory")

    tick(page, CYCLES)
    expect(page.locator(".reach")).to_contain_text("2 memories")
    expect(page.get_by_role("checkbox", name=CYCLES)).to_be_focused()
    expect(page.get_by_label("Reason")).to_have_value("They asked")
    assert_accessible(page)
    press(page, "Erase for good")
    expect(page.locator("main h1")).to_have_text("Erased")
    assert bot.texts() == [CHOIR]


def test_an_erasure_that_has_grown_since_it_was_shown_is_shown_again(page, bot, address):
    page.goto(address)
    click(page.get_by_role("link", name="Forget"))
    page.get_by_role("radio", name="Erase It is destroyed").check()
    bot.say("Like I said, I live in Zennor")
    press(page, "Erase for good")
    expect(page.get_by_role("alert")).to_contain_text("no longer what was shown")
    expect(page.get_by_role("alert")).to_be_in_viewport()
    assert HOME in bot.texts()
    press(page, "Erase for good")
    expect(page.locator("main h1")).to_have_text("Erased")


def test_choosing_a_privacy_shows_what_follows_it(page, bot, address):
    page.goto(address)
    click(page.get_by_role("link", name="Privacy"))
    page.get_by_label("Never said").check()
    expect(page.locator(".outcome")).to_contain_text("I live in Zennor")
    tick(page, CHOIR)
    assert_accessible(page)
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("along with 1 memory and 1 message")
    assert bot.texts(privacy="public") == [CYCLES]


@pytest.mark.parametrize("in_dialog", [True, False], ids=["dialog", "row"])
def test_a_correction_offers_to_reword_what_else_says_it(page, bot, address, open_guild, in_dialog):
    if in_dialog:
        page.goto(address)
        click(page.get_by_role("link", name="Correct"))
    else:
        page.goto(open_guild(bot.guild) + "memories/")
        press(page.locator(".row", has_text=HOME), "Correct")
    page.get_by_label("What is right").fill("Lives in Truro")
    press(page, "Save correction")
    expect(page.get_by_role("alert")).to_contain_text("Nothing is saved yet")
    tick(page, "Cycles around")
    assert_accessible(page)
    press(page, "Save correction")
    expect(page.get_by_role("status")).to_contain_text("Corrected")
    assert bot.texts() == ["Cycles around Truro", "Lives in Truro", CHOIR]


def test_erasing_a_selection_offers_what_else_mentions_it(page, bot, open_guild):
    page.goto(open_guild(bot.guild) + "memories/")
    page.locator(".row", has_text=HOME).get_by_role("checkbox").check()
    press(page, "Erase…")
    tick(page, f"{CHOIR} Fact")
    expect(page.locator(".reach")).to_contain_text("2 memories")
    press(page, "Erase for good")
    expect(page.get_by_role("status")).to_contain_text("1 memory erased, along with")
    assert bot.texts() == [CYCLES]
