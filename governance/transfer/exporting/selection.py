from collections.abc import Iterator
from dataclasses import dataclass

from governance.access.actors import Actor, Permission
from governance.transfer.paging import walk
from memories.models import Guild, Member, Memory, Message


@dataclass(frozen=True)
class Selection:
    """What an export covers, and how much of it the actor may read."""

    actor: Actor
    guild: Guild
    member: Member | None

    @property
    def has_private_text(self) -> bool:
        return self.actor.can(Permission.PRIVATE, self.guild)

    def members(self) -> Iterator[Member]:
        """The guild owner last, since its lessons cite members' messages."""
        members = self.guild.members.order_by("-key")
        return walk(members.filter(pk=self.member.pk) if self.member else members, "name", "guild")

    def shows(self, item: Message | Memory) -> bool:
        return self.actor.may_read(item, self.guild)
