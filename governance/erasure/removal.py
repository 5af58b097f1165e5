"""What erasing a reach comes to: the memories that go, and what is left of each message."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from governance import journal
from memories.batching import batched
from memories.language import masking
from memories.ledger.summaries import written_from
from memories.ledger.writer import LedgerWriter, open_ledger
from memories.models import Echo, Event, Evidence, Member, Memory, Message, Review, Text
from memories.models.memory import new_id
from memories.privacy import echoes
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.privacy.reach import Passage, Reach, of_echoes, of_messages
from memories.privacy.scrub import scrub
from memories.vocabulary import Action, Kind
from memories.writeback import withdrawal


@dataclass
class Removal:
    member: Member
    erased: dict[UUID, Memory] = field(default_factory=dict)
    masked: dict[int, tuple[Message, str]] = field(default_factory=dict)  # with the text to keep
    messages: dict[int, Message] = field(default_factory=dict)  # those that go whole
    texts: list[int] = field(default_factory=list)  # the ids of those two's present texts
    shared: list[Memory] = field(default_factory=list)  # the guild's, which quote words that go
    summaries: list[Memory] = field(default_factory=list)  # the ledger retires them with a source
    echoes: list[Echo] = field(default_factory=list)  # of words that go, in others' turns
    fingerprints: dict[Memory, Fingerprint] = field(default_factory=dict)
    groundless: list[Memory] = field(default_factory=list)
    weakened: list[Evidence] = field(default_factory=list)
    kept: list[Memory] = field(default_factory=list)  # these hold some of the words, and stay

    @classmethod
    def of(cls, reach: Reach, deleted: Sequence[Message] = ()) -> "Removal":
        removal = cls(
            reach.member,
            dict(reach.whole),
            messages={message.pk: message for message in deleted},
            fingerprints=reach.fingerprints,
            groundless=reach.groundless,
            weakened=reach.weakened,
            kept=reach.mentions,
        )
        for passage in reach.passages.values():
            removal.mask(passage.message, removal._left_of(passage))
        return removal.settle()

    @classmethod
    def of_messages(
        cls, member: Member, messages: Sequence[Message], *, echoes: bool = True
    ) -> "Removal":
        return cls.of(of_messages(member, messages, replies=echoes), messages)

    @property
    def counts(self) -> dict[str, int]:
        kinds = [memory.kind for memory in self.erased.values()]
        derived = sum(kind not in (Kind.EPISODE, Kind.SUMMARY) for kind in kinds)
        summed_up = kinds.count(Kind.SUMMARY) + len(self.summaries)
        return {
            "memories": derived + len(self.shared),
            "messages_erased": len(self.messages),
            "messages_masked": len(self.masked) + len({echo.reply_id for echo in self.echoes}),
        } | ({"summaries": summed_up} if summed_up else {})

    def mask(self, message: Message, left: str) -> None:
        if left != message.text.body:
            self.masked[message.pk] = (message, left)

    def settle(self) -> "Removal":
        """Complete it. A message with no word left is erased, and not kept as a row of masks."""
        for message, left in list(self.masked.values()):
            if not masking.has_words(left) and hasattr(message, "episode"):
                self.erased.setdefault(message.episode.pk, message.episode)
        gone = [one.message_id for one in self.erased.values() if one.message_id]
        for ids in batched(gone):
            self.messages |= Message.objects.select_related("text", "episode").in_bulk(ids)
        self.masked = {pk: one for pk, one in self.masked.items() if pk not in self.messages}
        touched = [*self.messages.values(), *(message for message, _ in self.masked.values())]
        self.texts = [message.text_id for message in touched]
        self.shared = self._quoting_for_the_guild()
        sources = dict.fromkeys(self.erased.values(), "")
        sources |= echoes.left_of_episodes(dict(self.masked.values()))
        self.summaries = [one for one in written_from(sources) if one.pk not in self.erased]
        self.echoes = echoes.in_others_turns(sources, self.member.pk)
        return self

    def carry_out(self, ledger: LedgerWriter) -> None:
        for message, left in self.masked.values():
            ledger.rewrite(message, left, Action.REDACTED)
        ledger.erase(sorted(self.erased.values(), key=lambda memory: memory.first_seq))
        for ids in batched(self.texts):
            Text.objects.filter(pk__in=ids).blank()
        for ids in batched(list(self.messages)):
            Message.objects.filter(pk__in=ids).update(stage=Message.Stage.DONE)
        if self.shared:
            with open_ledger(self.member.guild.owner, ledger.actor, batch=ledger.batch) as guilds:
                guilds.erase(self.shared)
        for some in batched(self.echoes):
            mark_pending_erasure(ledger, Echo.objects.filter(pk__in=[echo.pk for echo in some]))
        for ids in batched(list(self.messages)):
            Echo.objects.filter(reply__in=ids).delete()
        self._blank_remarks()
        withdrawal.release_followers(ledger, list(self.erased.values()), set(self.masked))
        withdrawal.weaken(ledger, self.weakened)
        withdrawal.restore_replaced(ledger, self.groundless)
        withdrawal.restore_ended(ledger, list(self.messages.values()))

    def is_echoed_by(self, text: str) -> bool:
        heard = stems_in(text)
        return any(one.is_echoed_in(heard) for one in self.fingerprints.values())

    def _left_of(self, passage: Passage) -> str:
        """Mask the erased words, except inside quotes that other memories cite.

        Even there a telling word goes, unless the memory that cites it holds that word itself.
        """
        text = passage.message.text.body
        quotes = passage.message.citations.filter(memory__member=self.member)
        kept = [
            quote
            for quote in quotes.exclude(memory__text__salt="").select_related("memory__text")
            if quote.memory_id not in self.erased
        ]
        left = masking.mask(text, passage.spans)
        left = masking.unmask(left, [(quote.start, quote.end) for quote in kept], text)
        telling = frozenset().union(*(one.telling for one in passage.fingerprints))
        doomed = []
        for word in masking.WORD.finditer(left):
            if told := telling & stems_in(word[0]):
                needing = [
                    quote.memory
                    for quote in kept
                    if quote.start <= word.start() < quote.end
                    and told <= stems_in(quote.memory.body)
                ]
                self.kept += [memory for memory in needing if memory not in self.kept]
                doomed += [] if needing else [word.span()]
        return masking.mask(left, doomed)

    def _quoting_for_the_guild(self) -> list[Memory]:
        quotes = Evidence.objects.exclude(memory__member=self.member).exclude(memory__text__salt="")
        found = []
        for ids in batched([*self.messages, *self.masked]):
            for quote in quotes.filter(message__in=ids).select_related("memory__text"):
                message, left = self.masked.get(quote.message_id, (None, ""))
                span = slice(quote.start, quote.end)
                if not message or left[span] != message.text.body[span]:
                    found.append(quote.memory)
        return list(dict.fromkeys(found))

    def _blank_remarks(self) -> None:
        """Reasons and notes, on any of the member's memories and erasures, that echo the words."""
        remarks = Text.objects.surviving().filter(
            pk__in=Event.objects.filter(member=self.member, reason__isnull=False)
            .values("reason")
            .union(
                Review.objects.filter(memory__member=self.member).values("note"),
                self.member.erasures.values("reason"),
            )
        )
        echoing = [remark.pk for remark in remarks if self.is_echoed_by(remark.body)]
        Text.objects.filter(pk__in=echoing).blank()


def mark_pending_erasure(ledger: LedgerWriter, linked: QuerySet[Echo]) -> None:
    """Withhold them at once, and mask them after the commit.

    They lie in other members' ledgers, and to take those locks while holding one could deadlock.
    """
    if linked.update(erasure=ledger.batch or new_id()):
        transaction.on_commit(mask_pending, robust=True)


def mask_pending() -> None:
    """The sweep calls this too, in case a process died before it could."""
    waiting = Echo.objects.filter(erasure__isnull=False)
    shares = set(waiting.values_list("reply__member", "erasure"))
    for member_id, erasure_id in shares:
        member = Member.objects.select_related("guild").get(pk=member_id)
        with open_ledger(member, "erasure", batch=erasure_id) as ledger:
            theirs = waiting.filter(reply__member=member, erasure=erasure_id)
            marked = list(theirs.select_related("reply__text", "reply__episode", "reply__persona"))
            standing = [echo for echo in marked if not echo.reply.text.erased]
            Removal.of(of_echoes(member, standing)).carry_out(ledger)
            journal.note_echoes(ledger, standing)
            for some in batched(marked):
                Echo.objects.filter(pk__in=[echo.pk for echo in some]).delete()
    if shares:
        scrub()
