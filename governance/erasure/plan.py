"""Working out how far erasing one memory reaches. The preview and the act share this."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID

from memories.language import masking
from memories.language.masking import Span
from memories.ledger.writer import LedgerWriter
from memories.models import Event, Evidence, Member, Memory, Message, Review, Text
from memories.privacy import traces
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.vocabulary import Action, Kind


@dataclass
class Plan:
    member: Member
    erased: dict[UUID, Memory] = field(default_factory=dict)
    masked: dict[int, tuple[Message, str]] = field(default_factory=dict)  # with the text to keep
    tells: list[Fingerprint] = field(default_factory=list)

    @property
    def reach(self) -> dict[str, int]:
        messages = sum(memory.kind == Kind.EPISODE for memory in self.erased.values())
        return {
            "memories": len(self.erased) - messages,
            "messages_erased": messages,
            "messages_masked": len(self.masked),
        }

    def text_of(self, message: Message) -> str:
        return self.masked[message.pk][1] if message.pk in self.masked else message.text.body

    def keep_only(self, message: Message, text: str) -> None:
        if text != self.text_of(message):
            self.masked[message.pk] = (message, text)

    def settle(self) -> "Plan":
        """A message with no word left is erased, rather than kept as a row of masks."""
        for message, text in list(self.masked.values()):
            episode = message.episode if hasattr(message, "episode") else None
            if episode and (episode.pk in self.erased or not masking.has_words(text)):
                self.erased.setdefault(episode.pk, episode)
                del self.masked[message.pk]
        return self

    def carry_out(self, ledger: LedgerWriter) -> None:
        for message, text in self.masked.values():
            ledger.rewrite(message, text, Action.REDACTED)
        ledger.erase(sorted(self.erased.values(), key=lambda memory: memory.first_seq))
        notes = Text.objects.surviving().filter(
            pk__in=Event.objects.filter(member=self.member, reason__isnull=False)
            .values("reason")
            .union(Review.objects.filter(memory__member=self.member).values("note"))
        )
        telling = [note.pk for note in notes if self.is_echoed_by(note.body)]
        Text.objects.filter(pk__in=telling).blank()

    def is_echoed_by(self, text: str) -> bool:
        heard = stems_in(text)
        return any(fingerprint.is_echoed_in(heard) for fingerprint in self.tells)


def for_memory(memory: Memory) -> Plan:
    member = memory.member
    plan = Plan(member)
    lineage = _lineage(memory)
    plan.erased = {one.pk: one for one in lineage}
    plan.tells = [traces.fingerprint_of(one, member) for one in lineage]
    if memory.kind not in (Kind.FRAGMENT, Kind.CORE):
        plan.erased |= {one.pk: one for one in _also_telling(member, plan.tells)}
    for one, fingerprint in zip(lineage, plan.tells, strict=True):
        _mask_sources(plan, one, fingerprint)
        found = traces.trace(one, fingerprint)
        mask_echoes(plan, found.replies, fingerprint)
        for message in messages_of(found.messages()):
            text = masking.mask_smallest(plan.text_of(message), _teller(fingerprint))
            plan.keep_only(message, _sparing(plan, message, text, fingerprint))
    return plan.settle()


def mask_echoes(plan: Plan, replies: list[Memory], fingerprint: Fingerprint) -> None:
    for reply in messages_of(replies):
        text = plan.text_of(reply)
        echoing = [
            span
            for span in masking.sentences(text)
            if fingerprint.is_echoed_in(stems_in(text[slice(*span)]))
        ]
        plan.keep_only(reply, _sparing(plan, reply, masking.mask(text, echoing), fingerprint))


def messages_of(episodes: Iterable[Memory]) -> list[Message]:
    ids = [episode.message_id for episode in episodes if episode.message_id]
    return list(Message.objects.filter(pk__in=ids).select_related("text", "episode"))


def _lineage(memory: Memory) -> list[Memory]:
    """The memory, what was derived from it, and every earlier or merged version of those."""
    others = memory.member.memories.select_related("text", "persona")
    frontier = [memory, *others.filter(evidence__message_id=memory.message_id or 0)]
    found = {one.pk: one for one in frontier}
    while frontier := list(others.filter(superseded_by__in=frontier).exclude(pk__in=found)):
        found |= {one.pk: one for one in frontier}
    return [one for one in found.values() if not one.text.erased]


def _also_telling(member: Member, tells: list[Fingerprint]) -> list[Memory]:
    """Other derived memories that give it away, by their text, slot or entities."""
    found = []
    for other in member.memories.derived().surviving().with_text().iterator():
        heard = stems_in(" ".join([other.body, *_strings_in(other.text.details)]))
        if any(fingerprint.is_stated_in(heard) for fingerprint in tells):
            found.append(other)
    return found


def _strings_in(details: dict[str, object]) -> list[str]:
    entities = details.get("entities") or []
    assert isinstance(entities, list)
    named = [entity[part] for entity in entities for part in ("name", "of")]
    keywords = [details.get("keywords", ""), details.get("secondary_keywords", "")]
    return [*named, json.dumps(keywords, ensure_ascii=False)]


def _mask_sources(plan: Plan, memory: Memory, fingerprint: Fingerprint) -> None:
    own = memory.evidence.filter(message__member=plan.member)
    for evidence in own.select_related("message__text", "message__episode"):
        message = evidence.message
        if not message.text.erased:
            text = masking.mask(plan.text_of(message), [(evidence.start, evidence.end)])
            plan.keep_only(message, _sparing(plan, message, text, fingerprint))


def _sparing(plan: Plan, message: Message, masked: str, fingerprint: Fingerprint) -> str:
    """Give back what other memories quote, then take the telling words out of all that is left."""
    before, characters = plan.text_of(message), list(masked)
    for start, end in _quoted_by_others(plan, message):
        characters[start:end] = before[start:end]
    return masking.mask_words(
        "".join(characters), lambda word: fingerprint.is_echoed_in(stems_in(word))
    )


def _quoted_by_others(plan: Plan, message: Message) -> list[Span]:
    others = Evidence.objects.filter(message=message).exclude(memory__text__salt="")
    spans = others.values_list("memory_id", "start", "end")
    return [(start, end) for memory_id, start, end in spans if memory_id not in plan.erased]


def _teller(fingerprint: Fingerprint) -> masking.Test:
    return lambda text: fingerprint.is_stated_in(stems_in(text))
