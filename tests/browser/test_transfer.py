import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible

pytestmark = pytest.mark.browser

LORE = "Our lore\nKeywords;Text\nthe keep;A ruin on the hill\n;Has no keyword\n"


def test_a_spreadsheet_is_previewed_imported_exported_and_undone(
    page, open_guild, live_bot, service
):
    live_bot.say("I live in Leeds")
    open_guild(live_bot.guild)
    page.get_by_role("link", name="Import and export").click()
    page.get_by_role("radio", name="Discord").check()
    expect(page.get_by_label("Who can read this channel?")).to_be_visible()
    page.get_by_role("radio", name="Fragments").check()
    expect(page.get_by_label("Who can read this channel?")).to_be_hidden()
    file = {"name": "lore.csv", "mimeType": "text/csv", "buffer": LORE.encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    assert_accessible(page)
    page.get_by_role("button", name="Preview").click()

    expect(page.get_by_role("row", name="Line 4 It has no keywords")).to_be_visible()
    assert_accessible(page)
    assert not live_bot.recall("the keep")["fragments"]
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Fragments imported")).to_be_visible()
    assert "A ruin on the hill" in live_bot.recall("the keep")["fragments"]
    assert not list((service.folder / "data" / "uploads").iterdir())

    page.get_by_role("main").get_by_role("link", name="Import and export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the archive").click()
    assert "A ruin on the hill" in download.value.path().read_text()

    page.get_by_role("main").get_by_role("link", name="Fragments").click()
    page.get_by_role("link", name="Undo").click()
    page.get_by_role("button", name="Undo the import").click()
    expect(page.get_by_text("The import is undone.")).to_be_visible()
    assert not live_bot.recall("the keep")["fragments"]
