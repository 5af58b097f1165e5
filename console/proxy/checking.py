"""Holding each chunk of an answer until the sentences that it is part of have been checked."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import regex

from console.proxy import reply
from console.proxy.prompt import Json
from console.proxy.reply import Path

# Not after a digit, where a decimal point may follow in the next chunk.
LAST_SENTENCE_END = regex.compile(r"(?r)(?:(?<!\d)\.|[!?…])[\"'”’»)*_]*(?:\s+|\Z)|[\n。！？؟।]\s*")
LOOK_BACK = 600  # characters checked again with each sentence, for what is told across several


class UnsafeError(Exception):
    """The answer holds something that may not be sent."""


@dataclass
class Field:
    """One text of an answer, such as its content, its reasoning or a tool call's arguments."""

    recent: str = ""  # the end of what has been checked
    unchecked: str = ""
    checked: int = 0

    @property
    def length(self) -> int:
        return self.checked + len(self.unchecked)

    def take(self, count: int) -> str:
        """The draft in which the next `count` characters are checked."""
        draft, self.unchecked = self.recent + self.unchecked[:count], self.unchecked[count:]
        self.recent, self.checked = draft[-LOOK_BACK:], self.checked + count
        return reply.storable(reply.unescaped(draft))


def released(pieces: Iterable[Json], are_safe: Callable[[list[str]], bool]) -> Iterator[Json]:
    """The same pieces, in order. None is given until some words have passed."""
    fields: dict[Path, Field] = defaultdict(Field)
    held: deque[tuple[Json, dict[Path, int]]] = deque()  # each with where its texts end

    def check(counts: dict[Path, int]) -> None:
        has_news = any(fields[path].unchecked[:count].strip() for path, count in counts.items())
        drafts = [fields[path].take(count) for path, count in counts.items() if count]
        if has_news and not are_safe(drafts):
            raise UnsafeError

    for piece in pieces:
        texts = dict(reply.texts_in(piece))
        for path, text in texts.items():
            fields[path].unchecked += text
        held.append((piece, {path: fields[path].length for path in texts}))
        check({path: _finished(path, field, texts) for path, field in fields.items()})
        if any(field.checked for field in fields.values()):
            while held and all(end <= fields[path].checked for path, end in held[0][1].items()):
                yield held.popleft()[0]
    check({path: len(field.unchecked) for path, field in fields.items()})
    yield from (piece for piece, _ in held)


def _finished(path: Path, field: Field, texts: dict[Path, str]) -> int:
    """How much of the field's unchecked text is whole sentences, now that `texts` have come."""
    if path[-1] == "arguments":  # no tool can use part of them
        return 0
    if path not in texts:
        has_moved_on = any(other[0] == path[0] for other in texts)
        return len(field.unchecked) if has_moved_on else 0
    found = LAST_SENTENCE_END.search(
        field.unchecked, max(0, len(field.unchecked) - len(texts[path]) - 4)
    )
    return found.end() if found else 0
