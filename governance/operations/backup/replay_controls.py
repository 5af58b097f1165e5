"""Replaying audited acts: pauses, keys, webhooks, roles, passwords, settings, rooms and undoings.

A member, room or persona that the backup lacks is created, since the bot will name it again. A key
or an account that it lacks has nothing to lose.
"""

from datetime import datetime
from typing import Any, ClassVar
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import Q

from governance import audit
from governance.access import accounts, keys, staff
from governance.access.actors import Actor
from governance.editing import relationships
from governance.erasure import pausing
from governance.journal import Entry
from governance.models import ApiKey, AuditEntry, Membership, Receiver
from governance.operations import configuration, undo
from memories import scope
from memories.inputs import RoomRef
from memories.models import Guild, Member, Persona, Room
from memories.policy import Policy


class Control:
    """One kind of entry. `actions` are the audited acts that decide the same thing."""

    actions: ClassVar[tuple[str, ...]]

    def about(self, entry: Entry) -> dict[str, Any]:
        """The details that those audit entries have. A row that the backup lacks gives None."""
        return {}

    def apply(self, actor: Actor, entry: Entry) -> None:
        raise NotImplementedError

    def is_missing(self, entry: Entry) -> bool:
        about = {f"details__{name}": value for name, value in self.about(entry).items()}
        since = AuditEntry.objects.filter(
            Q(guild__key=entry["guild"]) if entry["guild"] else Q(guild=None),
            at__gte=datetime.fromisoformat(entry["at"]),
            action__in=self.actions,
            **about,
        )
        return not since.exists()


class Pause(Control):
    switch = "paused"
    actions = tuple(pausing.ACTIONS[switch].values())

    def about(self, entry: Entry) -> dict[str, Any]:
        return {"member": _id(Member, guild__key=entry["guild"], key=entry["user"])}

    def apply(self, actor: Actor, entry: Entry) -> None:
        member = scope.member_for(scope.guild_for(entry["guild"]), entry["user"])
        pausing.turn(actor, member, self.switch, on=entry[self.switch])


class Withdrawal(Pause):
    switch = "withdrawn"
    actions = tuple(pausing.ACTIONS[switch].values())


class Revocation(Control):
    def is_missing(self, entry: Entry) -> bool:
        return ApiKey.objects.filter(digest=entry["key"], revoked_at=None).exists()

    def apply(self, actor: Actor, entry: Entry) -> None:
        keys.revoke(actor, ApiKey.objects.get(digest=entry["key"]).pk)


class ReceiverRemoval(Control):
    def is_missing(self, entry: Entry) -> bool:
        return Receiver.objects.filter(pk=entry["id"]).exists()

    def apply(self, actor: Actor, entry: Entry) -> None:
        for receiver in Receiver.objects.filter(pk=entry["id"]):  # or its guild was erased since
            action = f"{receiver.kind}.removed"
            audit.record(actor, action, receiver.guild, destination=receiver.label)
            receiver.delete()


class Role(Control):
    actions = ("staff.changed", "staff.removed")

    def about(self, entry: Entry) -> dict[str, Any]:
        return {"user": _id(User, username=entry["account"])}

    def apply(self, actor: Actor, entry: Entry) -> None:
        held = Membership.objects.filter(guild__key=entry["guild"], user__username=entry["account"])
        for membership in held:
            if entry["granted"]:
                staff.change_role(actor, membership, **entry["granted"])
            else:
                staff.remove(actor, membership)


class Password(Control):
    """The new one is not in the journal, and the old one may be known to someone else."""

    actions = ("account.password_changed", "account.password_ended")

    def about(self, entry: Entry) -> dict[str, Any]:
        return {"user": _id(User, username=entry["account"])}

    def is_missing(self, entry: Entry) -> bool:
        return self.about(entry)["user"] is not None and super().is_missing(entry)

    def apply(self, actor: Actor, entry: Entry) -> None:
        user = User.objects.get(username=entry["account"])
        user.set_unusable_password()
        user.save(update_fields=["password"])
        audit.record(actor, "account.password_ended", None, user=user.pk)


class SecondFactorRule(Control):
    actions = ("second_factor.required", "second_factor.waived")

    def apply(self, actor: Actor, entry: Entry) -> None:
        accounts.require_second_factor(actor, required=entry["required"])


class Setting(Control):
    actions = ("setting.changed",)

    def about(self, entry: Entry) -> dict[str, Any]:
        return {"setting": entry["setting"]}

    def apply(self, actor: Actor, entry: Entry) -> None:
        if entry["setting"] in Policy.model_fields:  # an upgrade may have removed it
            guild = entry["guild"] and scope.guild_for(entry["guild"])
            configuration.change_settings(actor, guild, {entry["setting"]: entry["value"]})


class RoomSetting(Control):
    actions = ("room.configured",)

    def about(self, entry: Entry) -> dict[str, Any]:
        return {"room": _id(Room, guild__key=entry["guild"], key=entry["room"])}

    def apply(self, actor: Actor, entry: Entry) -> None:
        room = scope.room_for(scope.guild_for(entry["guild"]), RoomRef(id=entry["room"]))
        configuration.configure_room(actor, room, kind=entry["kind"], mode=entry["mode"])


class Relationship(Control):
    actions = ("relationship.set",)

    def about(self, entry: Entry) -> dict[str, Any]:
        return {
            "member": _id(Member, guild__key=entry["guild"], key=entry["user"]),
            "persona": _id(Persona, guild__key=entry["guild"], key=entry["persona"]),
        }

    def apply(self, actor: Actor, entry: Entry) -> None:
        guild = scope.guild_for(entry["guild"])
        member, persona = scope.member_for(guild, entry["user"]), entry["persona"]
        fixed = {name: entry[name] for name in ("closeness", "trust")}
        relationships.set_relationship(actor, member, scope.persona_for(guild, persona), **fixed)


class Undoing(Control):
    actions = ("batch.undone",)

    def about(self, entry: Entry) -> dict[str, Any]:
        return {"batch": entry["batch"]}

    def apply(self, actor: Actor, entry: Entry) -> None:
        for guild in Guild.objects.filter(key=entry["guild"]):
            undo.again(actor, guild, UUID(entry["batch"]))


BY_TARGET = {
    "pause": Pause(),
    "withdraw": Withdrawal(),
    "key": Revocation(),
    "receiver": ReceiverRemoval(),
    "role": Role(),
    "password": Password(),
    "second_factor": SecondFactorRule(),
    "setting": Setting(),
    "room": RoomSetting(),
    "relationship": Relationship(),
    "undo": Undoing(),
}


def _id(model: Any, **lookup: Any) -> int | None:
    return model.objects.filter(**lookup).values_list("pk", flat=True).first()
