"""Chromium, and what every page must pass in it."""

import shutil
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PASSWORD = "a long walk by the river"
DESKTOP = {"viewport": {"width": 1360, "height": 860}}
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
# A refused form is an answer, though Chromium logs it as a failure.
EXPECTED = "status of 422"

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "These tests need `chromium` on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@contextmanager
def watched_page(browser, **options):
    """Fails at the end if the console had an error, which a breach of the CSP is too."""
    errors = []

    def note(entry):
        if entry.type == "error" and EXPECTED not in entry.text:
            errors.append(f"{entry.text} ({entry.location['url']})")

    with browser.new_context(**DESKTOP | options) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert errors == [], errors


def ready(control):
    """Playwright acts as soon as a control shows, which can be before the page's scripts run."""
    control.wait_for()
    control.page.wait_for_load_state()
    return control


def click(control):
    """Waits for the scripts of this page, and of the page that a link or plain form leads to."""
    ready(control).click()
    control.page.wait_for_load_state()


def create_owner(page, service, *, demo):
    page.goto(service.owner_link)
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_label("Load the demo community").set_checked(demo)
    page.get_by_role("button", name="Create the account").click(timeout=300_000)
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()


def assert_accessible(page):
    """No serious finding by axe, and no sideways scrolling."""
    # axe would otherwise fetch the stylesheets again, by a way that the CSP refuses.
    found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    serious = {
        violation["id"]: [node["html"] for node in violation["nodes"]]
        for violation in found.response["violations"]
        if violation["impact"] in ("serious", "critical")
    }
    assert serious == {}, (page.url, serious)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
