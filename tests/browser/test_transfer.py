import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, click

pytestmark = pytest.mark.browser

LORE = "Our lore\nKeywords;Text\nthe keep;A ruin on the hill\n;Has no keyword\n"


def test_a_spreadsheet_is_previewed_imported_exported_and_undone(
    page, open_guild, live_bot, service
):
    live_bot.say("I live in Leeds")
    open_guild(live_bot.guild)
    click(page.get_by_role("link", name="Import and export"))
    page.get_by_role("radio", name="Discord").check()
    expect(page.get_by_label("Who can read this channel?")).to_be_visible()
    page.get_by_role("radio", name="Fragments").check()
    expect(page.get_by_label("Who can read this channel?")).to_be_hidden()
    file = {"name": "lore.csv", "mimeType": "text/csv", "buffer": LORE.encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    assert_accessible(page)
    click(page.get_by_role("button", name="Preview"))

    expect(page.get_by_role("row", name="Line 4 It has no keywords")).to_be_visible()
    assert_accessible(page)
    assert not live_bot.recall("the keep")["fragments"]
    click(page.get_by_role("button", name="Import", exact=True))
    expect(page.get_by_text("Fragments imported")).to_be_visible()
    assert "A ruin on the hill" in live_bot.recall("the keep")["fragments"]
    assert not list((service.folder / "data" / "uploads").iterdir())

    click(page.get_by_role("main").get_by_role("link", name="Import and export"))
    with page.expect_download() as download:
        click(page.get_by_role("link", name="Download the archive"))
    assert "A ruin on the hill" in download.value.path().read_text()

    click(page.get_by_role("main").get_by_role("link", name="Fragments"))
    click(page.get_by_role("link", name="Undo"))
    click(page.get_by_role("button", name="Undo the import"))
    expect(page.get_by_text("What this import brought is gone")).to_be_visible()
    assert not live_bot.recall("the keep")["fragments"]
