"""SillyTavern World Info, and the lorebook of a Character Card (V2 or V3, JSON or PNG)."""

import base64
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, Literal

from PIL import Image
from pydantic import AliasChoices, BaseModel, Field

from governance.transfer.formats.json_stream import ARRAY, OBJECT, Document
from governance.transfer.formats.options import Options
from governance.transfer.formats.rows import Found, FragmentRow, Note, attempt, unreadable, unusable
from memories.inputs import Statement, checked

PNG = b"\x89PNG"
MOST_PIXELS = 40_000_000  # text can follow the picture, which is then decoded to reach it
BOOKS = ["data.character_book.entries", "data.entries", "entries"]
LOGIC = ["any", "not_all", "none", "all"]
MOST_PRIORITY = 1_000_000
# Each feature's settings, under World Info's names and a card's.
NOT_CARRIED_OVER = {
    "recursion": [
        *("excludeRecursion", "preventRecursion", "delayUntilRecursion"),
        *("exclude_recursion", "prevent_recursion", "delay_until_recursion"),
    ],
    "timed effects": ["sticky", "cooldown", "delay"],
    "inclusion groups": ["group"],
    "titles": ["comment"],
}


def _either(default: Any, *names: str) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


class Entry(BaseModel):
    content: Statement
    keys: list[str] = _either([], "key", "keys")
    secondary_keys: list[str] = _either([], "keysecondary", "secondary_keys")
    constant: bool = False
    selective: bool = False
    logic: Literal[0, 1, 2, 3] = _either(0, "selectiveLogic")
    order: float = _either(100, "order", "insertion_order")
    disable: bool = False
    enabled: bool = True
    case_sensitive: bool = _either(False, "caseSensitive", "case_sensitive")
    whole_words: bool = _either(True, "matchWholeWords", "match_whole_words")


def read(path: Path, options: Options) -> Iterator[Found]:
    with path.open("rb") as file:
        is_picture = file.read(len(PNG)) == PNG
    document = Document(partial(BytesIO, _card_in(path))) if is_picture else Document.at(path)
    lost: set[str] = set()
    for number, entry in enumerate(_entries(document), start=1):
        yield attempt(_fragment, f"entry {number}", entry, lost)
    if lost:
        yield Note(f"Not carried over, since fragments have none: {', '.join(sorted(lost))}.")


def _card_in(path: Path) -> bytes:
    try:
        with Image.open(path, formats=["PNG"]) as picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise unreadable("is a picture of more than 40 megapixels")
            chunks = {name.lower(): text for name, text in picture.text.items()}  # type: ignore[attr-defined]
        if card := chunks.get("ccv3") or chunks.get("chara"):
            return base64.b64decode(card)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise unreadable("is a damaged PNG, or holds a damaged character card") from None
    raise unreadable("is a picture with no character card in it; chat apps often strip the card")


def _entries(document: Document) -> Iterator[Any]:
    outline = document.outline(*BOOKS)
    for book in BOOKS:
        if outline.get(book) == ARRAY:
            return document.items(f"{book}.item")
        if outline.get(book) == OBJECT:
            return (entry for _, entry in document.pairs(book))
    raise unreadable("is not World Info or a character card with a lorebook: it has no `entries`")


def _fragment(place: str, written: Any, lost: set[str]) -> FragmentRow:
    settings = _settings(checked(dict, written))
    entry = checked(Entry, settings)
    if entry.disable or not entry.enabled:
        raise unusable("it is disabled")
    secondary = _not_blank(entry.secondary_keys) if entry.selective else []
    trigger = {
        "keywords": _not_blank(entry.keys),
        "secondary_keywords": secondary,
        "logic": LOGIC[entry.logic] if secondary else "any",
        "constant": entry.constant,
        "priority": round(max(-MOST_PRIORITY, min(MOST_PRIORITY, entry.order))),
        "case_sensitive": entry.case_sensitive,
        "whole_words": entry.whole_words,
    }
    fragment = checked(FragmentRow, {"place": place, "text": entry.content, "trigger": trigger})
    lost.update(_features_lost(settings))
    return fragment


def _settings(entry: dict[str, Any]) -> dict[str, Any]:
    """A card keeps some under `extensions`. Null inherits the default."""
    extensions = entry.get("extensions")
    layers = [extensions if isinstance(extensions, dict) else {}, entry]
    return {name: value for layer in layers for name, value in layer.items() if value is not None}


def _not_blank(keys: list[str]) -> list[str]:
    return [key for key in keys if key.strip()]


def _features_lost(settings: dict[str, Any]) -> Iterator[str]:
    yield from (name for name, its in NOT_CARRIED_OVER.items() if any(map(settings.get, its)))
    if settings.get("useProbability", True) and settings.get("probability", 100) != 100:
        yield "probability"
    if "position" in settings:
        yield "position"
