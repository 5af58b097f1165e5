"""One real extraction call on words that an operator types. It touches no member."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils import timezone

from governance.access.actors import Actor, Permission
from memories.backends import llm
from memories.errors import ConflictError
from memories.extraction.known import Known
from memories.extraction.llm import nearest
from memories.extraction.llm.question import Question, Verdict
from memories.inputs import Statement, checked
from memories.models import Guild
from memories.vocabulary import Role
from memories.writeback.proposals import Turn


@dataclass
class Trial:
    question: Question
    reply: llm.Reply | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    error: str = ""
    seconds: float = 0.0


def run(actor: Actor, guild: Guild, message: str, known: Sequence[str] = ()) -> Trial:
    """`known` stands for the member's nearest facts. A failure of the model is in the result."""
    actor.require(Permission.ADMINISTER, guild)
    if not llm.is_configured():
        raise ConflictError("model: set OPENAI_BASE_URL and EXTRACTION_MODEL, and restart")
    facts = [
        Known(number, checked(Statement, text, "known"))
        for number, text in enumerate(known[: nearest.SHOWN], start=1)
    ]
    turn = Turn(0, Role.USER, checked(Statement, message, "message"), timezone.now())
    persona = guild.personas.order_by("pk").values_list("name", flat=True).first() or "the bot"
    trial, started = Trial(Question(guild.policy, persona, "", facts, [], [turn])), time.monotonic()
    try:
        trial.reply = trial.question.ask()
        trial.verdicts = trial.question.judge(trial.reply)
    except llm.ModelError as failure:
        trial.error = str(failure)
    trial.seconds = time.monotonic() - started
    return trial
