"""Someone asking, through a bot, about another member. It is audited, and shows nothing private."""

from typing import Any

from governance import audit
from governance.access.actors import Actor, Power
from memories.models import Guild, Member
from memories.privacy.exposure import Audience
from memories.recall import service
from memories.scope import Scope

NOTHING_PRIVATE = {f"private_in_{kind}": "never" for kind in ("dm", "group", "public")}


class Overheard(Scope):
    def audience(self) -> Audience:
        usual = super().audience()
        return usual._replace(policy=usual.policy.model_copy(update=NOTHING_PRIVATE))


def note(actor: Actor, guild: Guild, member: Member | None) -> None:
    if actor.asked_by:
        audit.record(actor, "member.asked_about", guild, member=member and member.pk)


def recall(actor: Actor, scope: Scope, text: str, **options: Any) -> service.Recall:
    """What is public, whatever the room. The window is the member's own, so there is none."""
    actor.require(Power.READ, scope.member)
    note(actor, scope.guild, scope.member)
    overheard = Overheard(scope.member, scope.persona, scope.room, scope.user_name)
    return service.recall(overheard, text, with_window=False, **options)
