"""Calling Confidante, and getting by while it is down."""

import asyncio
import logging
from collections import deque
from typing import Any

import aiohttp

logger = logging.getLogger(__name__)
Json = dict[str, Any]

CHAT_PATIENCE, PATIENCE = 5, 60  # seconds
MOST_WAITING = 10_000


class ConfidanteError(Exception):
    """Its message is fit to show to whoever asked."""


class UnavailableError(ConfidanteError):
    def __init__(self) -> None:
        super().__init__("My memory is out of reach just now. Please try again shortly.")


class Confidante:
    def __init__(self, session: aiohttp.ClientSession, url: str, key: str) -> None:
        self._session, self._url, self._key = session, url, key
        self._outbox: deque[tuple[str, Json]] = deque()
        self._sending = asyncio.Lock()
        self._is_behind = False

    async def get(self, path: str, query: Json) -> Json:
        return await self._call("GET", path, PATIENCE, params=query)

    async def post(self, path: str, body: Json, patience: float = PATIENCE) -> Json:
        return await self._call("POST", path, patience, json=body)

    async def consult(self, path: str, body: Json) -> Json:
        """Empty if there is no quick answer: the chat goes on without it."""
        try:
            return await self.post(path, body, CHAT_PATIENCE)
        except ConfidanteError as error:
            logger.warning("%s failed: %s", path, error)
            return {}

    async def tell(self, path: str, body: Json) -> None:
        """Now if it can, and otherwise later, in order. Confidante ignores a repeat."""
        if len(self._outbox) >= MOST_WAITING:
            logger.error("%s was dropped: too much is waiting for Confidante", path)
            return
        self._outbox.append((path, body))
        if not self._is_behind:
            await self.catch_up()

    async def catch_up(self) -> None:
        async with self._sending:
            while self._outbox:
                path, body = self._outbox[0]
                try:
                    await self.post(path, body, CHAT_PATIENCE)
                except UnavailableError:
                    self._is_behind = True
                    return
                except ConfidanteError as refusal:
                    logger.warning("%s was refused: %s", path, refusal)
                self._outbox.popleft()
            self._is_behind = False

    async def _call(self, method: str, path: str, patience: float, **content: Any) -> Json:
        try:
            async with self._session.request(
                method,
                f"{self._url}/api/v1{path}",
                headers={"Authorization": f"Bearer {self._key}"},
                timeout=aiohttp.ClientTimeout(total=patience),
                **content,
            ) as response:
                if response.status == 429 or response.status >= 500:
                    raise UnavailableError
                answer: Json = await response.json()
        except (aiohttp.ClientError, TimeoutError):
            raise UnavailableError from None
        if not response.ok:
            raise ConfidanteError(answer["detail"])
        return answer
