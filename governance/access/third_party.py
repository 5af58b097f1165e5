"""Someone asking, through a bot, about another member."""

from governance import audit
from governance.access.actors import Actor
from memories.models import Guild, Member


def note(actor: Actor, guild: Guild, member: Member | None) -> None:
    if actor.asked_by:
        audit.record(actor, "member.asked_about", guild, member=member and member.pk)
