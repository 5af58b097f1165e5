from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """`itertools.batched`, until Python 3.12 is the oldest that is supported."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
