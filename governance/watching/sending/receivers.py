"""Adding, testing, rotating and removing a guild's webhooks and digests."""

from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from pydantic import StringConstraints

from governance import audit, journal
from governance.access.actors import Actor, Permission
from governance.models import Delivery, Receiver
from governance.watching.sending import guard, outbox, secrets
from memories.errors import ConflictError, InvalidError, NotFoundError
from memories.inputs import as_uuid, checked
from memories.models import Guild
from memories.models.text import new_salt

Event = Delivery.Event
Kind = Receiver.Kind

MOST_RECEIVERS = 20
LONGEST_ADDRESS = 2000
Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_ADDRESS)]
OFFERED = [event for event in Event if event not in (Event.DIGEST, Event.TEST)]


def listed(actor: Actor, guild: Guild) -> QuerySet[Receiver]:
    actor.require(Permission.ADMINISTER, guild)
    return guild.receivers.order_by("pk")


def find(actor: Actor, guild: Guild, receiver_id: UUID | str) -> Receiver:
    if found := listed(actor, guild).filter(Q(pk=as_uuid(receiver_id))).first():
        return found
    raise NotFoundError("id: no such webhook")


def add_webhook(
    actor: Actor, guild: Guild, *, url: str, events: Sequence[str]
) -> tuple[Receiver, str]:
    """The webhook and its secret."""
    actor.require(Permission.ADMINISTER, guild)
    if not events or not set(events) <= set(OFFERED):
        raise InvalidError("events", f"name one or more of {', '.join(OFFERED)}")
    webhook = _add(actor, guild, Kind.WEBHOOK, url, [one for one in OFFERED if one in events])
    return webhook, secrets.signing_secrets(webhook)[0]


def add_digest(actor: Actor, guild: Guild, *, url: str) -> Receiver:
    actor.require(Permission.ADMINISTER, guild)
    return _add(actor, guild, Kind.DIGEST, url, [])


@transaction.atomic
def rotate(actor: Actor, webhook: Receiver) -> str:
    """The new secret. The one before it also signs for a day, while the receiver is changed."""
    actor.require(Permission.ADMINISTER, webhook.guild)
    if webhook.kind != Kind.WEBHOOK:
        raise ConflictError("id: only a webhook has a secret")
    webhook.refresh_from_db(from_queryset=Receiver.objects.select_for_update())
    webhook.former_salt, webhook.salt, webhook.rotated_at = webhook.salt, new_salt(), timezone.now()
    webhook.save(update_fields=["former_salt", "salt", "rotated_at"])
    audit.record(actor, "webhook.rotated", webhook.guild, destination=webhook.label)
    return secrets.signing_secrets(webhook)[0]


@transaction.atomic
def remove(actor: Actor, receiver: Receiver) -> None:
    actor.require(Permission.ADMINISTER, receiver.guild)
    action = f"{receiver.kind}.removed"
    audited = audit.record(actor, action, receiver.guild, destination=receiver.label)
    journal.note("receiver", audited, id=str(receiver.pk))
    receiver.delete()


@transaction.atomic
def send_test(actor: Actor, receiver: Receiver) -> None:
    actor.require(Permission.ADMINISTER, receiver.guild)
    _resume(receiver)
    outbox.put([receiver], Event.TEST, {})


@transaction.atomic
def retry(actor: Actor, receiver: Receiver) -> int:
    """Attempt now whatever has failed, even for the last time. Returns how many that is."""
    actor.require(Permission.ADMINISTER, receiver.guild)
    _resume(receiver)
    outbox.wake(receiver)
    failed = receiver.deliveries.exclude(error="").exclude(event=Event.TEST)
    return failed.update(due_at=timezone.now())


def log(actor: Actor, receiver: Receiver) -> QuerySet[Delivery]:
    """Newest first."""
    actor.require(Permission.ADMINISTER, receiver.guild)
    return receiver.deliveries.order_by("-pk")


def _resume(receiver: Receiver) -> None:
    Receiver.objects.filter(pk=receiver.pk).update(paused_until=timezone.now())


def _add(actor: Actor, guild: Guild, kind: Kind, url: str, events: list[Event]) -> Receiver:
    address = checked(Address, url, "url")
    destination = outbox.WAYS[kind].parse(address)
    if guild.receivers.count() >= MOST_RECEIVERS:
        raise InvalidError("url", f"a guild can have {MOST_RECEIVERS} webhooks and digests")
    try:
        guard.check(destination.host)
    except guard.PrivateAddressError:
        raise InvalidError("url", guard.REFUSAL) from None
    label = destination.label[:300]
    with transaction.atomic():
        audit.record(actor, f"{kind}.added", guild, destination=label)
        return guild.receivers.create(
            kind=kind, label=label, encrypted_address=secrets.encrypt(address), events=events
        )
