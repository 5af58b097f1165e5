from collections.abc import Iterator
from io import TextIOWrapper
from typing import IO

from governance.transfer.formats.rows import unreadable

NOT_UTF8 = 'is not text in UTF-8; check the format, or save it as UTF-8 ("CSV UTF-8" in Excel)'


def lines_of(file: IO[bytes], longest: int) -> Iterator[str]:
    """Closes the file when it is done."""
    try:
        with TextIOWrapper(file, encoding="utf-8-sig") as text:
            while line := text.readline(longest + 1):
                if len(line) > longest:
                    raise unreadable(f"has a line of more than {longest:,} characters")
                yield line
    except UnicodeError:
        raise unreadable(NOT_UTF8) from None
