"""An operator's jobs, from end to end, against a real worker."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.bot import reply
from tests.support.browser import PHONE, assert_accessible, click
from tests.support.service import eventually
from tests.support.visitor import MARKUP

pytestmark = pytest.mark.browser


def press(scope, name, role="button"):
    click(scope.get_by_role(role, name=name, exact=True))


def follow(scope, name):
    press(scope, name, "link")


def test_a_message_becomes_a_memory_that_is_inspected_corrected_and_erased(
    page, live_bot, open_guild
):
    live_bot.send(reply("Where are you based?"), "oh, I live in Zennor", "I have a dog named Fleur")
    eventually(lambda: len(live_bot.texts()) == 2)  # by the worker: nothing here asks for it
    assert "Lives in Zennor" in live_bot.prompt("where do I live?")

    open_guild(live_bot.guild)
    follow(page, "Memories")
    page.get_by_role("searchbox", name="Search").press_sequentially("zenn")
    expect(page).to_have_url(re.compile(r"/memories/\?q=zenn$"))
    expect(page.locator("#results .row")).to_have_text([re.compile("learned as Miku")])

    follow(page, "Lives in Zennor")
    expect(page.get_by_text("Learned from 1 message")).to_be_visible()
    follow(page, "Timeline and provenance")
    expect(page.locator(".timeline")).to_contain_text("The rules")
    follow(page, "Full evidence")
    expect(page.locator("mark")).to_have_text("I live in Zennor")

    follow(page, "Correct")
    page.get_by_label("What is right").fill("Lives in Truro")
    page.get_by_label("Reason").fill("They moved")
    press(page, "Save correction")
    expect(page.locator("ins")).to_have_text("Truro")
    recalled = live_bot.prompt("where do I live?")
    assert "Lives in Truro" in recalled
    assert "Zennor" not in recalled

    follow(page, "Forget")
    page.get_by_role("radio", name="Erase It is destroyed").check()
    expect(page.get_by_role("dialog")).to_contain_text("oh, [erased]")
    assert_accessible(page)
    press(page, "Erase for good")
    expect(page.locator("main h1")).to_have_text("Erased")
    expect(page.locator(".lineage a")).to_have_count(2)
    assert not re.search("Zennor|Truro", page.content() + live_bot.prompt("where do I live?"))


def test_the_list_is_filtered_corrected_in_place_and_acted_on_in_bulk(page, live_bot, open_guild):
    live_bot.say("I live in Leeds", "I work as a baker")
    live_bot.but(user="kim", user_name=MARKUP).say("I live in Bath")
    page.goto(open_guild(live_bot.guild) + "memories/")
    texts = page.locator("#results .words")
    expect(page.get_by_role("link", name=MARKUP)).to_be_visible()

    page.locator(".picker summary").click()
    page.get_by_label("Find a member").fill("sam")
    page.keyboard.press("Enter")
    expect(texts).to_have_text(["Works as a baker", "Lives in Leeds"])
    page.reload()
    expect(page.locator(".picker summary")).to_have_text("Sam")

    row = page.locator(".row", has_text="baker")
    press(row, "Correct")
    page.get_by_label("What is right").press("Escape")
    press(row, "Correct")
    page.get_by_label("What is right").fill("Works as a potter")
    page.keyboard.press("Control+Enter")
    expect(texts).to_have_text(["Works as a potter", "Lives in Leeds"])

    page.get_by_label("Select all").check()
    expect(page.get_by_text("2 selected")).to_be_visible()
    press(page, "Hide")
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    press(page, "Undo")
    expect(texts).to_have_text(["Works as a potter", "Lives in Leeds"])

    page.get_by_label("Select all").check()
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(page.get_by_text("2 memories erased")).to_be_visible()
    assert live_bot.texts() == []


def test_the_bulk_bar_fits_a_phone_and_enter_on_a_checkbox_does_nothing(page, live_bot, open_guild):
    live_bot.say("I live in Leeds", "I work as a baker")
    page.goto(open_guild(live_bot.guild) + "memories/")
    page.set_viewport_size(PHONE["viewport"])
    page.get_by_label("Select all").check()
    page.get_by_label("Select all").press("Enter")
    page.locator("[name=selected]").first.press("Enter")

    for menu in ("Privacy", "More"):
        page.locator("#bulk summary", has_text=menu).click()
        expect(page.locator("#bulk [open] .options")).to_be_in_viewport(ratio=1)
    press(page, "Protect from pruning")
    expect(page.get_by_text("2 memories protected")).to_be_visible()
    assert len(live_bot.texts()) == 2


def test_a_memory_is_added_from_the_keyboard(page, live_bot, open_guild):
    live_bot.say("good morning to you")
    page.goto(open_guild(live_bot.guild) + "memories/")
    page.keyboard.press("n")
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("What to remember").fill("Keeps bees")
    page.keyboard.press("Control+Enter")
    expect(dialog).to_contain_text("This field is required")
    dialog.locator("summary").press("Enter")
    dialog.get_by_role("button", name="Sam").press("Enter")
    assert_accessible(page)
    press(dialog, "Remember")
    expect(page.locator("main h1")).to_have_text("Keeps bees")


def test_a_long_list_goes_on_in_place(page, open_guild):
    page.goto(open_guild() + "memories/?kind=any")
    follow(page, "Show more")
    expect(page.locator("#results .words")).to_have_count(100)


def test_a_member_who_asks_is_forgotten(page, live_bot, open_guild):
    live_bot.say("I live in Zennor")
    live_bot.but(user="kim", user_name="Kim").say("I live in Bath")
    open_guild(live_bot.guild)
    page.keyboard.press("/")
    page.keyboard.type("sam\n")
    follow(page, "Erase everything")
    with page.expect_download() as download:
        follow(page, "export it first")
    assert b"Zennor" in download.value.path().read_bytes()
    page.get_by_label("Also stop remembering them").check()
    press(page, "Erase for good")
    expect(page).to_have_url(re.compile("/erasures/"))

    live_bot.say("I live in Zennor")
    assert live_bot.texts() == []
    assert live_bot.but(user="kim").texts() == ["Lives in Bath"]
