"""Reading a JSON file of any size a piece at a time."""

import codecs
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, Self

import ijson

from governance.transfer.formats.rows import Pause, unreadable
from governance.transfer.formats.text import NOT_UTF8

DEEPEST = 100
EVENTS_PER_PAUSE = 500
SMALL_BUFFER = 4096  # the parser builds a path for each level in a buffer before we can refuse it
USUAL_FAULTS = "It may be cut short, or have a comment, a code fence or a trailing comma"
OBJECT, ARRAY = "start_map", "start_array"


class Document:
    """Paths are ijson's: "" is the root, and `a.item` each element of the array `a`."""

    def __init__(self, opener: Callable[[], IO[bytes]]) -> None:
        self.opener = opener

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(lambda: path.open("rb"))

    def outline(self, *paths: str) -> Generator[Pause, None, dict[str, str]]:
        """What each of these paths holds, if it is there. This checks the whole document."""
        found: dict[str, str] = {}
        depth = 0
        with self._stream() as stream:
            events = ijson.parse(stream, buf_size=SMALL_BUFFER)
            for count, (path, event, _) in enumerate(events, start=1):
                if count % EVENTS_PER_PAUSE == 0:
                    yield Pause()
                if path in paths:
                    found.setdefault(path, event)
                if event in (OBJECT, ARRAY):
                    depth += 1
                    if depth > DEEPEST:
                        raise unreadable(f"is nested more than {DEEPEST} levels deep")
                elif event in ("end_map", "end_array"):
                    depth -= 1
        return found

    def items(self, path: str) -> Iterator[Any]:
        with self._stream() as stream:
            yield from ijson.items(stream, path)

    def pairs(self, path: str) -> Iterator[tuple[str, Any]]:
        with self._stream() as stream:
            yield from ijson.kvitems(stream, path)

    @contextmanager
    def _stream(self) -> Iterator[Any]:
        try:
            with self.opener() as file:
                yield codecs.EncodedFile(file, "utf-8", "utf-8-sig")
        except UnicodeError:
            raise unreadable(NOT_UTF8) from None
        except (ijson.JSONError, ArithmeticError) as error:
            said = error.args[0]
            text = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
            cause = text.strip().splitlines()[0].rstrip(".")  # the rest quotes the file
            where = f"at line {self._line_at_fault()}"
            raise unreadable(f"is not valid JSON {where} ({cause}). {USUAL_FAULTS}") from None

    def _line_at_fault(self) -> int:
        """The parser does not say, so it is fed again, a line at a time."""
        line = 1
        with self.opener() as file, suppress(ijson.JSONError, ArithmeticError, UnicodeError):
            events = ijson.sendable_list()
            parser = ijson.basic_parse_coro(events)
            while piece := file.readline(SMALL_BUFFER):
                parser.send(piece.removeprefix(codecs.BOM_UTF8) or b" ")
                line += piece.endswith(b"\n")
                events.clear()
            parser.close()
        return line
