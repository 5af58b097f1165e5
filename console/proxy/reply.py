"""The words in a model's answer, whether it came whole or in chunks."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from console.proxy.prompt import Json

Path = tuple[str, ...]
# Servers add fields of their own, such as reasoning, so all but these count as words.
WORDLESS = frozenset({"id", "type", "role", "data", "signature", "thought_signature", "format"})
ESCAPED_SPACE = re.compile(r"\\[nrt]")


class Reply:
    def __init__(self, pieces: Iterable[Json] = ()) -> None:
        self._fields: dict[Path, list[str]] = defaultdict(list)
        for piece in pieces:
            self.add(piece)

    def add(self, piece: Json) -> None:
        """A completion, or the next chunk of one."""
        for path, text in _strings(piece.get("choices"), ()):
            if path[1:2] in (("message",), ("delta",)) and WORDLESS.isdisjoint(path):
                self._fields[path[:1] + path[2:]].append(text)

    @property
    def spoken(self) -> str:
        """What the first choice says to the member."""
        fields = self._fields.items()
        return _storable("".join("".join(t) for path, t in fields if path[:2] == ("0", "content")))

    def drafts(self) -> Iterator[str]:
        """Each text of each choice, with the arguments of tool calls as their tool reads them."""
        for path, texts in self._fields.items():
            text = "".join(texts)
            yield _storable(_decoded(text) if path[-1] in ("arguments", "content") else text)


def _strings(value: object, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(inner, (*path, name))
    elif isinstance(value, list):
        for position, inner in enumerate(value):
            index = inner.get("index", position) if isinstance(inner, dict) else position
            yield from _strings(inner, (*path, str(index)))


def _decoded(text: str) -> str:
    """JSON's escapes would hide words: an accent, or whatever follows a line break."""
    try:
        return ESCAPED_SPACE.sub(" ", json.dumps(json.loads(text), ensure_ascii=False))
    except (ValueError, RecursionError):
        return text


def _storable(text: str) -> str:
    return text.replace("\x00", "").encode(errors="replace").decode()
