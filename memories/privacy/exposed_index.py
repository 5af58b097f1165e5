"""An index as one audience may see it. Ranking is given nothing else."""

from collections import Counter
from collections.abc import Collection
from uuid import UUID

import numpy as np

from memories import sql
from memories.index import Mask, MemberIndex
from memories.privacy.exposure import DISCRETION, Audience, Withheld, withheld_because


class ExposedIndex:
    def __init__(
        self, index: MemberIndex, audience: Audience, now: float, *, guild_owner: bool = False
    ) -> None:
        self.index = index
        self.now = now
        self.verdicts = [
            withheld_because(traits, audience, guild_owner=guild_owner)
            for traits in index.trait_codes
        ]
        self._unexpired = index["expires"] > now
        self.exposed = self._where([verdict is None for verdict in self.verdicts])

    def keep_only(self, ids: Collection[UUID]) -> None:
        """A caller's filter. It can only take away from what is exposed."""
        wanted = {str(sql.stored_uuid(one)) for one in ids}
        self.exposed &= np.array([one in wanted for one in self.index.ids], np.bool_)

    def withheld(self) -> Mask:
        return self._where([verdict in DISCRETION for verdict in self.verdicts])

    def withheld_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        if not DISCRETION.isdisjoint(self.verdicts):
            rows = np.bincount(self.index["traits"][self._unexpired], minlength=len(self.verdicts))
            for verdict, count in zip(self.verdicts, rows.tolist(), strict=True):
                if verdict and verdict in DISCRETION and count:
                    counts[verdict.value] += count
        return counts

    def verdict(self, row: int) -> Withheld | None:
        return self.verdicts[self.index["traits"][row]]

    def _where(self, by_traits: list[bool]) -> Mask:
        return np.array(by_traits, np.bool_)[self.index["traits"]] & self._unexpired
