"""What happens to someone who acts before the page has caught up."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

SEND_AS_IT_APPEARS = """text => new MutationObserver((_, observer) => {
  const editor = document.querySelector("form.editor");
  if (!editor) return;
  observer.disconnect();
  editor.elements.text.value = text;
  editor.requestSubmit();
}).observe(document.body, { childList: true, subtree: true })"""
FIRST_DESTINATION = """form => new Promise((answer) => {
  navigation.onnavigate = (event) => {
    event.preventDefault();
    answer(event.destination.url);
  };
  form.requestSubmit();
  setTimeout(() => location.assign("#stayed"), 200);
})"""


def test_a_form_works_from_the_moment_it_appears(page, live_bot, open_guild):
    live_bot.say("I live in Leeds", "I work as a baker")
    address = open_guild(live_bot.guild) + "memories/"
    page.goto(address)

    page.evaluate(SEND_AS_IT_APPEARS, "Works as a potter")
    page.locator(".row", has_text="baker").get_by_role("button", name="Correct").click()

    expect(page.locator("#results .words")).to_have_text(["Works as a potter", "Lives in Leeds"])
    assert page.url == address


@pytest.mark.parametrize("section", ["audit/", "settings/", "fragments/"])
def test_a_form_that_needs_scripts_waits_for_them(page, open_guild, section):
    address = open_guild() + section
    page.route("**/*.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    page.goto(address)

    assert page.locator("form[hx-post]").evaluate(FIRST_DESTINATION) == address + "#stayed"
