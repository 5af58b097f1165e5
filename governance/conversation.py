"""What a bot does on every turn. The JSON API, the proxy and every other door call these."""

from collections.abc import Sequence
from typing import Any

from governance.access import third_party
from governance.access.actors import Actor, Permission
from memories.ingest import intake
from memories.inputs import IncomingMessage
from memories.privacy import presend
from memories.recall import service
from memories.scope import Scope


def record(actor: Actor, scope: Scope, messages: Sequence[IncomingMessage]) -> intake.IntakeCounts:
    actor.require(Permission.CONVERSE, scope.member)
    return intake.accept(scope, messages, actor=actor.id)


def recall(actor: Actor, scope: Scope, text: str, **options: Any) -> service.Recall:
    """Whoever may not read private text gets what is public, and no window."""
    actor.require(Permission.READ, scope.member)
    third_party.note(actor, scope.guild, scope.member)
    scope = actor.narrow(scope)
    if scope.public_only:
        options["with_window"] = False
    return service.recall(scope, text, **options)


def check(actor: Actor, scope: Scope) -> presend.Check:
    """The pre-send check, ready to be given drafts."""
    # It answers yes or no to any guess, which is a way of reading.
    actor.require(Permission.PRIVATE, scope.member)
    return presend.Check(scope)
