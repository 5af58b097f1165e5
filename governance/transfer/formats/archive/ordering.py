"""One member's messages and memories, in an order that can be stored a little at a time."""

from collections.abc import Iterator

from governance.transfer.paging import walk
from memories.models import Member, Memory, Message

Item = Message | Memory  # a message stands for its episode too
WITH_MESSAGE = ("text", "episode")


def memory_of(item: Item) -> Memory | None:
    return item if isinstance(item, Memory) else getattr(item, "episode", None)


class Order:
    """Oldest first, except that what an item refers to is brought forward to join it.

    A corrected message points to the fact that it stated, which cites it: neither can go first.
    """

    def __init__(self, member: Member) -> None:
        self.member = member
        self.last_message = self.last_memory = 0
        self.brought_forward: set[object] = set()

    def groups(self) -> Iterator[list[Item]]:
        for message in walk(self.member.messages.order_by("pk"), *WITH_MESSAGE):
            self.last_message = message.pk
            if message.pk not in self.brought_forward:
                yield self._group(message)
        # A memory made since the export began may cite a message that it has not got.
        derived = self.member.memories.derived().filter(first_seq__lte=self.member.seq)
        for memory in walk(derived.order_by("first_seq"), "text"):
            self.last_memory = memory.first_seq
            if memory.pk not in self.brought_forward:
                yield self._group(memory)

    def _group(self, first: Item) -> list[Item]:
        group = [first]
        for item in group:
            cited = self._cited(item) if item is not first else []
            for other in [*_pointed_to(item), *cited]:
                if self._is_still_to_come(other):
                    self.brought_forward.add(other.pk)
                    group.append(other)
        return group

    def _cited(self, item: Item) -> list[Message]:
        if isinstance(item, Message):
            return []
        cited = Message.objects.filter(citations__memory=item, member=self.member)
        return list(cited.select_related(*WITH_MESSAGE).order_by("pk"))

    def _is_still_to_come(self, item: Item) -> bool:
        if item.pk in self.brought_forward:
            return False
        if isinstance(item, Message):
            return item.pk > self.last_message
        return item.first_seq > self.last_memory


def _pointed_to(item: Item) -> list[Item]:
    memory = memory_of(item)
    ids = memory and list(
        filter(
            None,
            [
                memory.superseded_by_id,
                memory.veiled_by_id,
                memory.restricted_by_id,
                memory.doubted_by_id,
            ],
        )
    )
    if not ids:
        return []
    targets = Memory.objects.filter(pk__in=ids).select_related("text", "message__text")
    return [target.message or target for target in targets.order_by("first_seq")]
