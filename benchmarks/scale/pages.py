"""Timing the console: one address of each sort that its links lead to, and its searches."""

import os
from collections import deque
from collections.abc import Iterator
from random import Random
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

import django
from django.urls import Resolver404, URLPattern, URLResolver, get_resolver, resolve, reverse

from benchmarks.browser import Browser, Links
from benchmarks.scale import chatter, report
from benchmarks.service import Client, Service

REPEATS = 5
SEARCHES = {
    "the commonest word": chatter.WORDS[0],
    "two common words": " ".join(chatter.WORDS[:2]),
    "a rare word": chatter.WORDS[3000],
    "no match": "xylophone",
}
FILTERS = [{"kind": "any"}, {"kind": "any", "status": "hidden"}, {"kind": "promise"}]
GUILD_ID = 1
DOWNLOADS = {"export_guild", "export_member", "export_own"}  # as long as what they hold
NAMED_BY_VALUE = {"kind", "layer", "status", "privacy", "queue", "state", "sort", "tab"}


def load_routes(service: Service) -> None:
    os.environ.update(service.environment)
    django.setup()


def furnish(service: Service, bot: Client) -> None:
    """One of each thing that has a page and that the filling does not make."""
    scope, label = chatter.scope(0), chatter.name(Random())
    glossary = service.folder / "glossary.csv"
    glossary.write_text(f"keywords,text\n{label},A harbour.\nempty,\n")
    service.run("import", "fragments", glossary, "--guild", chatter.GUILD)
    bot.post("/memories", scope | {"kind": "lesson", "text": f"Be brief about {label}."})
    for verb, body in [("correct", {"text": "Works at the mill"}), ("forget", {"mode": "erase"})]:
        fact = bot.post("/memories", scope | {"kind": "fact", "text": f"Has met {label}{verb}"})
        bot.post(f"/memories/{fact['id']}/{verb}", scope | body | {"reason": "asked"})
    recalled = bot.post("/recall", scope | {"text": "what do I like?"})["recall_id"]
    reply = {"id": uuid4().hex, "role": "persona", "text": "The sea!", "recall_id": recalled}
    bot.post("/messages", scope | {"messages": [reply]})
    bot.post("/process", scope)


def time_all(service: Service, owner: Browser, bot: Client) -> dict[str, float]:
    """The median milliseconds of each."""
    report.progress("timing the pages")
    member = Browser(service.url)
    own_page = member.submit(bot.post("/members/link", chatter.scope(0))["url"]).headers["Location"]
    timed = {label: _median(owner, address) for label, address in _searches()}
    for browser, start in [(owner, "/"), (member, own_page)]:
        for label, address in _crawl(browser, start):
            timed[label] = timed.get(label) or _median(browser, address)
    return timed


def never_opened(timed: dict[str, float]) -> list[str]:
    """Routes that no link leads to, such as those that only take a form, and downloads."""
    opened = {label.split()[0] for label in timed}
    return sorted(set(_page_names(get_resolver())) - opened)


def _searches() -> Iterator[tuple[str, str]]:
    """What is typed into a form, and so is in no link."""
    name = chatter.scope(1)["user_name"]
    asked = [
        *(("memories", f"for {what}", {"q": words}) for what, words in SEARCHES.items()),
        *(
            ("memories", f"and messages, for {what}", {"q": words, "kind": "any"})
            for what, words in SEARCHES.items()
        ),
        *(("memories", f"?{urlencode(query)}", query) for query in FILTERS),
        ("members", "for a name", {"q": name}),
        ("pick_member", "for the start of a name", {"find": name[:2]}),
    ]
    for route, label, query in asked:
        yield f"{route} {label}", f"{reverse(route, args=[GUILD_ID])}?{urlencode(query)}"


def _crawl(browser: Browser, start: str) -> Iterator[tuple[str, str]]:
    waiting, seen = deque([start]), set()
    while waiting:
        address = waiting.popleft()
        if (label := _label(address)) and label not in seen:
            seen.add(label)
            page = browser.open(address)
            waiting += Links(address, page).found
            if page.status not in (302, 422):  # 422: a dialog that needs its form's choices
                yield label, address


def _label(address: str) -> str | None:
    """The same for addresses that differ only in ids. Filters are tried one at a time."""
    parts = urlsplit(address)
    try:
        match = resolve(parts.path)
    except Resolver404:
        return None
    query = parse_qsl(parts.query)
    if match.view_name in DOWNLOADS:
        return None
    if len(query) > 1 or not match.func.__module__.startswith("console.pages"):
        return None
    slugs = [value for value in match.kwargs.values() if isinstance(value, str)]
    filters = [f"?{name}={value if name in NAMED_BY_VALUE else '…'}" for name, value in query]
    return " ".join([match.view_name, *slugs, *filters])


def _median(browser: Browser, address: str) -> float:
    answers = [browser.open(address) for _ in range(REPEATS)]
    if answers[0].status != 200:
        raise RuntimeError(f"{address} answered with status {answers[0].status}")
    return report.median_ms([answer.seconds for answer in answers])


def _page_names(routes: URLResolver | URLPattern) -> Iterator[str]:
    if isinstance(routes, URLResolver):
        for inner in routes.url_patterns:
            yield from _page_names(inner)
    elif routes.name and routes.lookup_str.startswith("console.pages"):
        yield routes.name
