"""One real installation, with the demo loaded, for all of these tests.

A test that changes something does so in a guild of its own, which `live_bot` talks in.
"""

from uuid import uuid4

import pytest

from tests.support import browser as browsing
from tests.support.providers import openid_provider
from tests.support.service import Service


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with openid_provider() as issuer:
        settings = {"OIDC_ISSUER": issuer, "OIDC_NAME": "Acme", "SIGN_IN_RATE_LIMIT": "2/minute"}
        settings |= {"OIDC_CLIENT_ID": "console", "OIDC_CLIENT_SECRET": "secret"}
        with Service(tmp_path_factory.mktemp("console"), **settings) as running:
            running.serve()
            yield running


@pytest.fixture(scope="module")
def browser(owner_cookies):
    """Not for the session: Django refuses database calls while Playwright's event loop runs."""
    with browsing.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def owner_cookies(service):
    with browsing.chromium() as launched, browsing.watched_page(launched) as page:
        browsing.create_owner(page, service, demo=True)
        return page.context.storage_state()


@pytest.fixture
def page(owner_cookies, browser, service):
    """The owner's, at desktop size. `page.goto` takes a path."""
    with browsing.watched_page(browser, base_url=service.url, storage_state=owner_cookies) as page:
        yield page


@pytest.fixture
def phone(browser, service):
    """Signed in as no one."""
    with browsing.watched_page(browser, base_url=service.url, **browsing.PHONE) as page:
        yield page


@pytest.fixture(scope="session")
def operator_key(service):
    return service.bot("operator")


@pytest.fixture
def live_bot(operator_key):
    return operator_key.but(guild=f"guild-{uuid4().hex[:8]}")


@pytest.fixture
def open_guild(page):
    """Opens the home page of the guild with that name, or of the demo, and gives its address."""

    def open_it(name="Demo"):
        page.goto("/guilds/")
        page.get_by_role("main").get_by_role("link").filter(has_text=name).click()
        page.wait_for_url("**/g/*/")
        return page.url

    return open_it
