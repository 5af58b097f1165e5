"""A memory's timeline in words: what each event changed, and how each version differs."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from django.utils.html import format_html_join

from console.pages.guards import PageRequest
from governance.queries.provenance import Step, Timeline
from memories.language.masking import readable
from memories.models import Memory
from memories.vocabulary import Action, Closeness, Privacy

MOST_WORDS_COMPARED = 400  # comparing takes time by the square of the length
MARKS = {"equal": ["span"], "delete": ["del"], "insert": ["ins"], "replace": ["del", "ins"]}
SETTINGS: dict[str, tuple[str, Any]] = {
    "privacy": ("Where it may be said", lambda value: Privacy(value).label),
    "min_closeness": ("Least closeness", lambda value: Closeness(value).label),
    "min_trust": ("Least trust", "{:.0%}".format),
    "importance": ("Importance", "{:.0%}".format),
    "protected": ("Protected", lambda value: "Yes" if value else "No"),
}


@dataclass(frozen=True)
class Entry:
    step: Step
    version: Memory
    number: int  # of the version, from 1; it tells versions apart once their words are gone
    label: str
    difference: str  # marked up; empty unless this is a new version of words that can be read
    changes: list[tuple[str, str, str]]  # a setting, before and after


def entries(request: PageRequest, timeline: Timeline) -> list[Entry]:
    """Newest first."""
    versions = {version.pk: version for version in timeline.versions}
    numbers = {pk: number for number, pk in enumerate(versions, 1)}
    replaced = {version.superseded_by_id: version for version in timeline.versions}
    defaults = {name: Memory._meta.get_field(name).get_default() for name in SETTINGS}  # type: ignore[union-attr]
    states = {pk: dict(defaults) for pk in versions}

    def is_legible(version: Memory) -> bool:
        return not version.text.erased and request.actor.may_read(version, request.guild)

    listed = []
    for step in timeline.steps:
        event, version = step.event, versions[step.event.memory_id]
        if event.action == Action.RATED:  # there can be hundreds; the summary has their sum
            continue
        before, now = states[version.pk], event.data.get("set", {})
        states[version.pk] = before | now
        label, marked, changes = event.get_action_display(), "", []
        if event.action == Action.CREATED:
            label = "Corrected" if version.is_correction else label
            earlier = replaced.get(version.pk)
            if earlier and is_legible(earlier) and is_legible(version):
                marked = difference(readable(earlier.body), readable(version.body))
        else:
            changes = [
                (title, worded(before[name]), worded(now[name]))
                for name, (title, worded) in SETTINGS.items()
                if now.get(name, before[name]) != before[name]
            ]
        listed.append(Entry(step, version, numbers[version.pk], label, marked, changes))
    return listed[::-1]


def difference(before: str, after: str) -> str:
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    runs: Any = [("replace", 0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= MOST_WORDS_COMPARED:
        runs = SequenceMatcher(str.isspace, old, new, autojunk=False).get_opcodes()
    pieces = [
        (tag, "".join(old[i:j] if tag == "del" else new[k:m]))
        for change, i, j, k, m in runs
        for tag in MARKS[change]
    ]
    return format_html_join("", "<{0}>{1}</{0}>", pieces)
