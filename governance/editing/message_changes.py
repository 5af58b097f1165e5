"""A message edited or deleted in the chat, carried through to all that was derived from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from governance.access.actors import Actor, Permission
from governance.editing import plans
from governance.editing.forgetting import share_of
from governance.erasure import service as erasure
from governance.erasure.removal import Removal
from governance.erasure.scrub import scrub
from governance.models import Erasure
from memories.ingest import rewriting
from memories.ingest.exchange import Exchange
from memories.language.masking import Span
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Guild, Member, Memory, Message
from memories.privacy import blocks, echoes
from memories.writeback import withdrawal
from memories.writeback.screening import Decision, Outcome, Screen


class Delete(plans.Act):
    erases = True

    def require(self, actor: Actor, target: Message) -> None:
        actor.require(Permission.EDIT, target.member)  # a moderator may remove, but not reword

    def share(
        self, actor: Actor, member: Member, named: list[Message], ticked: list[Memory]
    ) -> plans.Share:
        standing = [message for message in named if not message.text.erased]
        removal = Removal.of_messages(member, standing)

        def do(ledger: LedgerWriter, reason: str) -> list[Erasure]:
            return [erasure.erase_message(actor, ledger, removal, one) for one in standing]

        return share_of(removal, [one.episode for one in standing if hasattr(one, "episode")], do)


@dataclass(frozen=True)
class Edit(plans.Act):
    text: str
    blocked: Mapping[int, Sequence[Span]]  # by message; found first, since it takes the encoder
    erases = True

    def require(self, actor: Actor, target: Message) -> None:
        actor.require(Permission.CONVERSE, target.member)

    def share(
        self, actor: Actor, member: Member, named: list[Message], ticked: list[Memory]
    ) -> plans.Share:
        [message] = named  # a member has one message with each id
        if message.text.erased:  # an edit cannot bring it back
            return Delete().share(actor, member, [], [])
        exchange, former = Exchange(Screen(member)), message.text.body
        findings = rewriting.findings(message, self.text)
        blocked = self.blocked[message.pk]
        decision = exchange.decide(
            message, self.text, findings, blocked=blocked, former_text=former
        )
        if decision.outcome == Outcome.REFUSED:  # the old words are taken back all the same
            deleting = Delete().share(actor, member, named, [])
            return replace(deleting, do=lambda *given: [*deleting.do(*given), decision])
        removal = Removal.of(rewriting.reach_of(message, decision.text))
        lost = withdrawal.requote(message, decision.text)[1]
        removal.shared += [one.memory for one in lost if one.memory.member_id != member.pk]
        removal.echoes += echoes.of_lost_words({message: decision.text})

        def do(ledger: LedgerWriter, reason: str) -> list[Erasure | Decision]:
            if decision.text == former:
                return []
            text_id = message.text_id
            removal.carry_out(ledger)
            rewriting.edit(ledger, message, decision)
            is_erasure = removal.erased or removal.masked or removal.shared or removal.echoes
            receipts = [erasure.record_edit(actor, ledger, removal, text_id)] if is_erasure else []
            return [*receipts, decision]

        share = share_of(removal, [message.episode] if hasattr(message, "episode") else [], do)
        share.restored += withdrawal.revived([], [message])
        return share


def copies(guild: Guild, external_id: str, member: Member | None) -> list[Message]:
    """The messages with this id that are not erased. Without `member`, every member's."""
    found = Message.objects.filter(member__guild=guild, external_id=external_id)
    found = found.filter(member=member) if member else found
    related = ["text", "episode__text", "member__name", "persona", "room"]
    messages = list(found.exclude(text__salt="").select_related(*related).order_by("member_id"))
    for message in messages:
        message.member.guild = guild
    return messages


def plan_edit(
    actor: Actor, guild: Guild, external_id: str, text: str, member: Member | None
) -> plans.Plan:
    actor.require(Permission.CONVERSE, guild)
    changed = [one for one in copies(guild, external_id, member) if one.text.body != text]
    blocked = {one.pk: blocks.spans_in(one.member, [(one.role, text)])[0] for one in changed}
    return plans.plan(actor, Edit(text, blocked), changed)


def plan_delete(actor: Actor, guild: Guild, external_id: str, member: Member | None) -> plans.Plan:
    actor.require(Permission.EDIT, guild)
    return plans.plan(actor, Delete(), copies(guild, external_id, member))


def edit(actor: Actor, guild: Guild, external_id: str, text: str, member: Member | None) -> int:
    """Returns how many copies changed."""
    return len(plans.carry_out(plan_edit(actor, guild, external_id, text, member)).plan.targets)


def delete(actor: Actor, guild: Guild, external_id: str, member: Member | None) -> list[Erasure]:
    return plans.carry_out(plan_delete(actor, guild, external_id, member)).erasures


def discard(actor: Actor, member: Member, external_ids: Sequence[str]) -> None:
    """Drop turns that a front end has abandoned. No one asked to forget them, so no receipt."""
    actor.require(Permission.CONVERSE, member)
    with open_ledger(member, actor.id) as ledger:
        stored = member.messages.filter(external_id__in=external_ids).exclude(text__salt="")
        messages = list(stored.select_related("text", "episode__text", "persona"))
        Removal.of_messages(member, messages).carry_out(ledger)
    if messages:
        scrub()
