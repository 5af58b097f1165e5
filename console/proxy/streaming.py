"""Server-sent events, as OpenAI's clients read them."""

import json
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain

from console.proxy import errors, upstream
from console.proxy.exchange import Exchange
from console.proxy.prompt import Json
from console.proxy.reply import Reply

DONE = b"data: [DONE]\n\n"
HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}  # or nginx would hold it


def events(chunks: Iterable[Json]) -> list[bytes]:
    return [*map(_event, chunks), DONE]


class Relay:
    """Passes chunks on as they come. Django closes it, even if it was never read."""

    def __init__(self, exchange: Exchange, held: ExitStack) -> None:
        body = exchange.prompt.with_memory(exchange.recall)
        chunks = held.enter_context(closing(upstream.stream(body)))
        first = next(chunks)  # until now, a failure can still have a status of its own
        self._events = held.enter_context(closing(_relayed(exchange, chain([first], chunks))))
        self.close = held.pop_all().close

    def __iter__(self) -> Iterator[bytes]:
        return self._events


def _relayed(exchange: Exchange, chunks: Iterable[Json]) -> Generator[bytes]:
    reply = Reply()
    try:
        for chunk in chunks:
            reply.add(chunk)
            yield _event(chunk)
        exchange.record(reply)
    except GeneratorExit:  # the reader pressed stop, having seen this much
        exchange.record(reply)
        raise
    except errors.FAILURES as failure:
        yield _event(errors.described(failure))
    else:
        yield DONE


def _event(data: Json) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
