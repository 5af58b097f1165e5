"""Server-sent events, as OpenAI's clients read them."""

import json
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain

from django.http import StreamingHttpResponse

from console.proxy import errors
from console.proxy.prompt import Json

Format = Callable[[Iterable[Json]], Iterator[bytes]]
HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}  # or nginx would hold it


def response(
    chunks: Generator[Json], as_events: Format, held: ExitStack, headers: Json
) -> StreamingHttpResponse:
    """What `held` holds is let go when the response is closed."""
    held.enter_context(closing(chunks))
    first = next(chunks)  # until now, a failure can still have a status of its own
    return StreamingHttpResponse(
        Relay(as_events(chain([first], chunks)), held.pop_all().close),
        content_type="text/event-stream",
        headers=headers | HEADERS,
    )


class Relay:
    """Django closes it even if it was never read, which a generator would not notice."""

    def __init__(self, events: Iterator[bytes], close: Callable[[], None]) -> None:
        self.events, self.close = events, close

    def __iter__(self) -> Iterator[bytes]:
        return self.events


def chat_events(chunks: Iterable[Json]) -> Iterator[bytes]:
    try:
        yield from map(event, chunks)
    except errors.FAILURES as failure:
        yield event(errors.described(failure))
    else:
        yield b"data: [DONE]\n\n"


def event(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
