"""Whoever asks for something, and what they may do in each guild."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto

from django.contrib.auth.models import User
from django.db.models import QuerySet

from governance.models import ApiKey, Membership
from memories.errors import ForbiddenError, NotFoundError
from memories.models import Guild, Member, Memory
from memories.vocabulary import Privacy


class Power(Flag):
    NONE = 0
    READ = auto()
    PRIVATE = auto()
    CONVERSE = auto()
    EDIT = auto()
    REVIEW = auto()
    AUDIT = auto()
    ADMINISTER = auto()


EVERYTHING = ~Power.NONE
OWN_AFFAIRS = Power.READ | Power.PRIVATE | Power.EDIT
MEMBERS_OWN = Power.PRIVATE | Power.CONVERSE  # lost when someone else is asking
POWERS: dict[str, Power] = {
    Membership.Role.AUDITOR: Power.READ | Power.AUDIT,
    Membership.Role.REVIEWER: Power.READ | Power.REVIEW,
    Membership.Role.ADMINISTRATOR: EVERYTHING & ~Power.PRIVATE,
    ApiKey.Role.BOT: OWN_AFFAIRS | Power.CONVERSE,
    ApiKey.Role.OPERATOR: EVERYTHING,
}
NEEDS = {
    Power.READ: "access to this guild",
    Power.PRIVATE: "the grant to see private text",
    Power.CONVERSE: "a key or an administrator",
    Power.EDIT: "an administrator, or the member themself",
    Power.REVIEW: "a reviewer or an operator key",
    Power.AUDIT: "an auditor or an operator key",
    Power.ADMINISTER: "an administrator or an operator key",
}


@dataclass(frozen=True)
class Actor:
    id: str  # as the ledger and the audit record it
    everywhere: Power = Power.NONE
    in_guilds: Mapping[str, Power] = field(default_factory=dict)  # by guild key
    only_member_id: int | None = None
    asked_by: str = ""  # the external id of someone who asks, through a bot, about another

    @property
    def is_staff(self) -> bool:
        """A person signed in to the console."""
        return self.id.startswith("user:")

    def powers(self, guild_key: str) -> Power:
        return self.everywhere | self.in_guilds.get(guild_key, Power.NONE)

    def can(self, power: Power, guild: Guild) -> bool:
        return power in self.powers(guild.key)

    def require(self, power: Power, where: Guild | Member | str) -> None:
        """An outsider is told only that there is no such thing."""
        guild = where.guild if isinstance(where, Member) else where
        held = self.powers(guild if isinstance(guild, str) else guild.key)
        own = isinstance(where, Member) and where.pk == self.only_member_id
        if not held or (self.only_member_id and not own):
            raise NotFoundError("guild: not found, or outside what this key or account may reach")
        if self.asked_by and power & MEMBERS_OWN:
            raise ForbiddenError("actor: only the member themself may ask for this")
        if missing := power & ~held:
            raise ForbiddenError(f"This needs {NEEDS[next(iter(missing))]}.")

    def require_everywhere(self, power: Power = Power.ADMINISTER) -> None:
        if power not in self.everywhere:
            raise ForbiddenError("This needs the owner, or an operator key for all guilds.")

    def may_read(self, memory: Memory, guild: Guild) -> bool:
        """Whether they see its text, and not merely that it exists."""
        return memory.privacy == Privacy.PUBLIC or self.can(Power.PRIVATE, guild)

    def guilds(self) -> QuerySet[Guild]:
        guilds = Guild.objects.exclude(is_demo=True, erased_at__isnull=False).order_by(
            "is_demo", "pk"
        )
        return guilds if self.everywhere else guilds.filter(key__in=self.in_guilds)

    def on_behalf_of(self, asker: str) -> "Actor":
        """A bot, passing on the request of someone who is not the member concerned."""
        return replace(
            self,
            everywhere=self.everywhere & ~MEMBERS_OWN,
            in_guilds={key: powers & ~MEMBERS_OWN for key, powers in self.in_guilds.items()},
            asked_by=asker,
        )


def system(name: str = "command") -> Actor:
    """The command line, or a scheduled job: whoever runs those already has the database."""
    return Actor(name, EVERYTHING)


def of_user(user: User) -> Actor:
    if user.is_superuser:
        return Actor(f"user:{user.pk}", EVERYTHING)
    roles = Membership.objects.filter(user=user).values_list("guild__key", "role", "sees_private")
    return Actor(
        f"user:{user.pk}",
        in_guilds={
            key: POWERS[role] | (Power.PRIVATE if sees_private else Power.NONE)
            for key, role, sees_private in roles
        },
    )


def of_key(key: ApiKey) -> Actor:
    if key.guilds:
        return Actor(f"key:{key.pk}", in_guilds=dict.fromkeys(key.guilds, POWERS[key.role]))
    return Actor(f"key:{key.pk}", POWERS[key.role])


def of_member(member: Member) -> Actor:
    return Actor(
        f"member:{member.pk}", in_guilds={member.guild.key: OWN_AFFAIRS}, only_member_id=member.pk
    )
