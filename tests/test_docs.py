import re

import pytest

from memories.policy import Policy
from tests.support.service import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def read(path):
    return (ROOT / path).read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.+)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_quotes_the_bot_that_is_tested():
    assert read("examples/minimal_bot.py") in read("README.md")


def test_every_variable_command_and_setting_is_listed_with_its_default():
    page = read("docs/configuration.md")
    variables = re.findall(r'env\.\w+\(\s*"([A-Z_]+)"', read("console/settings.py"))
    commands = [path.stem for path in ROOT.glob("console/management/commands/[a-z]*.py")]
    assert [name for name in variables + commands if f"`{name}`" not in page] == []
    for name, default in Policy().model_dump().items():
        assert f"| `{name}` | `{str(default).lower()}` |" in page
