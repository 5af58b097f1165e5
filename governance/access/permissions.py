"""What it takes to change a memory, by its kind."""

from governance.access.actors import Actor, Power
from memories.models import Member, Memory
from memories.vocabulary import Kind, Privacy

TO_WRITE: dict[str, Power] = {
    Kind.CORE: Power.ADMINISTER,
    Kind.COMMITMENT: Power.ADMINISTER,
    Kind.LESSON: Power.REVIEW,
}


def to_write(actor: Actor, member: Member, kind: str) -> None:
    actor.require(TO_WRITE.get(kind, Power.EDIT), member)


def to_rewrite(actor: Actor, memory: Memory) -> None:
    to_write(actor, memory.member, memory.kind)
    to_read(actor, memory)


def to_read(actor: Actor, memory: Memory) -> None:
    is_public = memory.privacy == Privacy.PUBLIC
    actor.require(Power.READ if is_public else Power.PRIVATE, memory.member)


def to_forget(actor: Actor, memory: Memory) -> None:
    """A member may forget anything of their own, and staff need not read what they remove."""
    is_everyones = memory.member.is_commons and memory.kind != Kind.FRAGMENT
    actor.require(Power.ADMINISTER if is_everyones else Power.EDIT, memory.member)
