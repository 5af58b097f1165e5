"""Journal entries for the ledger's changes that withhold a memory or its words, or undo that.

They are taken from the ledger's writer, so it does not matter which act made them.
"""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from governance import audit
from governance.journal import file
from memories.language import rewording
from memories.ledger.replay import encode
from memories.ledger.writer import Change, LedgerWriter, changed
from memories.models import Echo
from memories.privacy.protection import Protection
from memories.vocabulary import Action, Status

TARGET = "memories"
WITHHELD = (Status.HIDDEN, Status.REJECTED, Status.REVOKED)
LIMITS = {*Protection().fields(), "restricted_by_id", "expires_at"}


@receiver(changed)
def _note_changes(ledger: LedgerWriter, changes: Sequence[Change], **_: Any) -> None:
    """`changes` are those of memories that existed before the ledger was opened."""
    _append(ledger, [one for change in changes if (one := _described(ledger, change))])


def note_echoes(ledger: LedgerWriter, echoes: Sequence[Echo]) -> None:
    """They are masked after their erasure was noted, and a backup may lack their links."""
    spans = [(one.reply, one.start, one.end) for one in echoes if hasattr(one.reply, "episode")]
    _append(ledger, [{"memory": str(reply.episode.pk), "masks": [span]} for reply, *span in spans])


def _append(ledger: LedgerWriter, changes: list[dict[str, Any]]) -> None:
    if changes:
        file.append(
            target=TARGET,
            at=ledger.at.isoformat(),
            guild=ledger.member.guild.key,
            user=ledger.member.key,
            by_staff=audit.is_staff(ledger.actor),
            changes=changes,
        )


def _described(ledger: LedgerWriter, change: Change) -> dict[str, Any] | None:
    fields, noted = change.fields, dict[str, Any]()
    status = fields.get("status", change.former_status)
    if status == Status.SUPERSEDED and "status" in fields and ledger.corrects:
        status = Status.HIDDEN  # the words that replaced it cannot be kept here
    if status in WITHHELD and fields.keys() & {"status", "veiled_by_id"}:
        noted |= {"status": status, "hidden_with": encode(fields.get("veiled_by_id"))}
    elif change.former_status == Status.HIDDEN and status != Status.HIDDEN:
        noted["status"] = None

    # What the worker judges sensitive, it judges so again after a restore.
    is_decided = "restricted_by_id" in fields or audit.is_person(ledger.actor)
    if is_decided and (limits := fields.keys() & LIMITS):
        noted["limits"] = {name: encode(fields[name]) for name in sorted(limits)}

    if change.action == Action.EDITED and change.bodies:
        former, body = change.bodies
        noted["edit"] = {"lengths": [len(former), len(body)], "kept": rewording.kept(former, body)}
        noted["edit"]["takes_back"] = rewording.takes_back(former, body)
    return {"memory": str(change.memory_id), **noted} if noted else None
