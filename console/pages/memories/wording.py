"""How pages name memories, and say what became of them."""

from collections.abc import Sequence

from django.template.defaultfilters import pluralize

from console.pages.errors import sentence
from governance.editing.plans import Plan
from memories.models import Memory
from memories.vocabulary import Kind, Role
from memories.writeback.screening import Decision, Outcome


def kind_of(memory: Memory) -> str:
    is_reply = memory.kind == Kind.EPISODE and memory.speaker == Role.PERSONA
    return "Reply" if is_reply else Kind(memory.kind).label


def counted(memories: Sequence[Memory]) -> str:
    """Such as "2 memories and 1 message"."""
    messages = sum(one.kind == Kind.EPISODE for one in memories)
    others = len(memories) - messages
    parts = [f"{others} memor{pluralize(others, 'y,ies')}"] if others or not messages else []
    parts += [f"{messages} message{pluralize(messages)}"] if messages else []
    return " and ".join(parts)


def with_the_rest(outcome: str, plan: Plan) -> str:
    """The outcome as a sentence, with a count of what the plan reached besides the named."""
    rest = [*plan.ticked, *plan.follows]
    return f"{outcome}, along with {counted(rest)}." if rest else f"{outcome}."


def notice_of(decision: Decision, verb: str) -> str:
    """Whatever admission did besides storing it as given is said."""
    if decision.outcome == Outcome.REPEATED:
        return "That was there already."
    if decision.cause:
        return f"{verb}, but a moderator will look at it first: {decision.cause.label.lower()}."
    return f"{verb}. {sentence(decision.reason)}" if decision.reason else f"{verb}."
