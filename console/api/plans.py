"""An act's plan, as the routes that change memories ask for it and answer with it."""

from typing import Any, Self
from uuid import UUID

from pydantic import BaseModel, Field

from governance.editing import plans
from memories.inputs import Label
from memories.language.masking import readable
from memories.models import Memory

MOST_IDS = 1000


class Previewable(BaseModel):
    dry_run: bool = Field(False, strict=True, description="Give the plan, and change nothing.")
    plan: Label = Field("", description="From a dry run. If the plan has changed since, 409.")

    def run(self, intended: plans.Plan, reason: str = "") -> plans.Receipt:
        """A dry run's receipt holds the plan alone."""
        if self.dry_run:
            return plans.Receipt(intended, [], [])
        return plans.carry_out(intended, reason=reason, token=self.plan)


class Tickable(Previewable):
    also: list[UUID] = Field([], max_length=MOST_IDS, description="Ids from `also_mentions`.")


class Mention(BaseModel):
    id: str
    kind: str
    text: str
    suggestion: str | None = Field(None, description="What a correction would make of it.")


class PlanOut(BaseModel):
    plan: str = Field(description="Send it back, to act only if nothing has changed.")
    named: list[str] = Field(description="What you chose, and what you sent as `also`.")
    follows: list[str] = Field(description="What goes with that.")
    also_mentions: list[Mention] = Field(description="These share its words, and are left.")
    masked_messages: list[str] = Field(description="Messages that lose a part.")
    weakened: list[str] = Field(description="These lose a quote, and stay.")
    restored: list[str] = Field(description="These had been replaced, hidden or restricted by it.")

    @classmethod
    def of_plan(cls, plan: plans.Plan, **more: Any) -> Self:
        return cls(**cls.parts(plan), **more)

    @staticmethod
    def parts(plan: plans.Plan) -> dict[str, Any]:
        return {
            "plan": plan.token,
            "named": _ids([*plan.named, *plan.ticked]),
            "follows": _ids(plan.follows),
            "also_mentions": [
                Mention(
                    id=str(one.pk),
                    kind=one.kind,
                    text=readable(one.body),
                    suggestion=plan.suggestions.get(one),
                )
                for one in plan.also_mentions
            ],
            "masked_messages": [message.external_id for message, _ in plan.masked],
            "weakened": _ids(plan.weakened),
            "restored": _ids(plan.restored),
        }


def _ids(memories: list[Memory]) -> list[str]:
    return [str(memory.pk) for memory in memories]
