"""How far an act on some memories reaches. Erasing, hiding, restricting and deleting all ask here.

What follows from a memory: its earlier versions, its true repeats, what stands on it alone, its
words in messages, and the persona's echoes. A successor never follows, nor does a protected memory.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from uuid import UUID

from memories import links, sql
from memories.batching import batched
from memories.language import masking, wording
from memories.language.masking import Span
from memories.language.terms import terms
from memories.models import Answer, Echo, Evidence, Member, Memory, Message
from memories.models.memory import MemoryQuerySet
from memories.privacy import echoes, resemblance, restating, traces
from memories.privacy.fingerprints import Fingerprint, stems_in
from memories.vocabulary import EXTRACTED, NEVER_SAID, Kind, Origin, Role, Status

NO_WORDS = Fingerprint(frozenset(), frozenset(), frozenset())


@dataclass
class Passage:
    """Where one message states or echoes what the act is about."""

    message: Message
    spans: list[Span] = field(default_factory=list)
    fingerprints: list[Fingerprint] = field(default_factory=list)


@dataclass
class Reach:
    member: Member
    named: list[Memory]
    whole: dict[UUID, Memory] = field(default_factory=dict)  # the named, and what follows entirely
    passages: dict[int, Passage] = field(default_factory=dict)  # by message
    fingerprints: dict[Memory, Fingerprint] = field(default_factory=dict)
    causes: dict[UUID, UUID] = field(default_factory=dict)  # the named memory behind each follower
    groundless: list[Memory] = field(default_factory=list)  # those that stood on a message alone
    weakened: list[Evidence] = field(default_factory=list)  # quotes lost by memories that stay
    mentions: list[Memory] = field(default_factory=list)  # those that share its words, and stay

    def followers(self) -> list[Memory]:
        messages = [passage.message for passage in self.passages.values()]
        episodes = [message.episode for message in messages if hasattr(message, "episode")]
        named = set(self.named)
        return [one for one in dict.fromkeys([*self.whole.values(), *episodes]) if one not in named]

    def offered(self) -> list[Memory]:
        """The mentions to offer for ticking. A memory stands for the messages that it quotes."""
        mentions = self.mentions + self._alike()
        derived = [memory for memory in mentions if not memory.message_id]
        quotes = (Evidence.objects.filter(memory__in=batch) for batch in batched(derived))
        quoted = {pk for some in quotes for pk in some.values_list("message_id", flat=True)}
        return derived + [
            one for one in mentions if one.message_id and one.message_id not in quoted
        ]

    def take(self, memory: Memory, cause: Memory | None) -> bool:
        """Add a follower. Returns False if it is there already, or may not follow."""
        if memory.pk in self.whole or memory.status == Status.ERASED:
            return False
        if memory.protected and memory is not cause:
            self.mentions.append(memory)
            return False
        self.whole[memory.pk] = memory
        self._blame(memory, cause)
        return True

    def mark(
        self,
        message: Message,
        spans: Iterable[Span],
        fingerprint: Fingerprint,
        cause: Memory | None,
    ) -> None:
        episode = message.episode if hasattr(message, "episode") else None
        if episode and episode.pk in self.whole:
            return
        if episode and episode.protected:
            self.mentions.append(episode)
            return
        passage = self.passages.setdefault(message.pk, Passage(message))
        passage.spans += spans
        passage.fingerprints.append(fingerprint)
        if episode:
            self._blame(episode, cause)

    def _alike(self) -> list[Memory]:
        """Those that share a named memory's meaning, and not its words."""
        named = {one: self.fingerprints[one] for one in self.named if one in self.fingerprints}
        listed = {one.pk for one in [*self.named, *self.followers(), *self.mentions]}
        return resemblance.others(self.member, named, leaving_out=listed)

    def _blame(self, memory: Memory, cause: Memory | None) -> None:
        if cause:
            self.causes.setdefault(memory.pk, self.causes.get(cause.pk, cause.pk))


def of_memories(
    member: Member,
    named: Sequence[Memory],
    *,
    among: Collection[Memory] | None = None,
    with_mentions: bool = True,
) -> Reach:
    """For forgetting or restricting these memories, wherever they were said.

    `among` asks only which of those follow, and so leaves the member's older messages unsearched.
    """
    reach = Reach(member, list(named))
    for memory in named:
        reach.take(memory, memory)
    successors = traces.successors(named)
    searched = member.memories.all() if among is None else traces.around(member, among)
    originals = {_sameness(memory): memory for memory in named if memory.kind not in NEVER_SAID}
    claims = {memory.claim_key: memory for memory in originals.values() if memory.claim_key}
    for other in traces.worded_alike(searched, list(originals.values())):
        original = originals.get(_sameness(other)) or claims.get(other.claim_key or 0)
        if original and other.pk not in successors:
            reach.take(other, original)
    _take_same_statements(reach, successors)
    _take_earlier_versions(reach)
    said = [memory.message_id for memory in reach.whole.values() if memory.message_id]
    _take_groundless(reach, traces.citations(member, said))
    _mark_sources_and_echoes(reach, list(reach.whole.values()))
    _mark_restatements(reach, searched, successors, with_mentions)
    _mark_linked_replies(reach)
    return _finish(reach)


def of_messages(member: Member, messages: Sequence[Message], *, replies: bool = True) -> Reach:
    """For deleting these messages. Where the same was said in another, that stays."""
    reach = Reach(member, [message.episode for message in messages if hasattr(message, "episode")])
    for episode in reach.named:
        reach.take(episode, episode)
    _take_earlier_versions(reach)
    earlier = [memory.message_id for memory in reach.whole.values() if memory.message_id]
    _take_groundless(reach, traces.citations(member, [*(one.pk for one in messages), *earlier]))
    _mark_sources_and_echoes(reach, list(reach.whole.values()) if replies else reach.groundless)
    if replies:
        _mark_linked_replies(reach)
    return _finish(reach)


def of_edit(
    member: Member, message: Message, text: str, lost: Sequence[Evidence], *, takes_back: bool
) -> Reach:
    """For giving a message new text, in which the `lost` quotes no longer stand."""
    reach = Reach(member, [message.episode] if hasattr(message, "episode") else [])
    _take_earlier_versions(reach)
    _take_groundless(reach, lost)
    _mark_sources_and_echoes(reach, reach.groundless)
    _mark_echoes(reach, [message], _taken_back(member, message, still_said=text), None)
    edited = echoes.left_of_episodes({message: text})
    if message.role == Role.USER and takes_back:
        _mark_linked_replies(reach, edited)
    else:
        _mark_linked_echoes(reach, dict.fromkeys(reach.whole.values(), "") | edited)
    reach.passages.pop(message.pk, None)
    return _finish(reach)


def of_echoes(member: Member, marked: Sequence[Echo]) -> Reach:
    """For masking what the persona repeated to this member of another's words, which are erased."""
    reach = Reach(member, [])
    for echo in marked:
        reply = echo.reply
        names = [member.display_name, reply.persona.name]
        fingerprint = Fingerprint.of(reply.text.body[echo.start : echo.end], ignoring=names)
        reach.mark(reply, [(echo.start, echo.end)], fingerprint, None)
    return _finish(reach)


def _sameness(memory: Memory) -> object:
    return (
        bool(memory.message_id),
        memory.kind in NEVER_SAID,
        memory.speaker,
        wording.claim(memory.body),
    )


def _take_same_statements(reach: Reach, successors: set[UUID]) -> None:
    """Take what another reader made of the same words, if it kept them as they were said."""
    for memory in [one for one in reach.whole.values() if not one.message_id]:
        spans = {one.message_id: one for one in memory.evidence.all()}
        fingerprint = traces.fingerprint_of(memory, reach.member)
        for quote in traces.citations(reach.member, spans):
            other, its = quote.memory, spans[quote.message_id]
            is_verbatim = other.origin == Origin.ENCODER and other.pk not in successors
            overlaps = quote.start < its.end and its.start < quote.end
            if is_verbatim and overlaps and fingerprint.is_stated_in(stems_in(other.body)):
                reach.take(other, memory)


def _take_earlier_versions(reach: Reach) -> None:
    frontier = {memory.pk: memory for memory in [*reach.named, *reach.whole.values()]}
    seen = set(frontier)
    while frontier:
        later, frontier = frontier, {}
        for ids in batched(list(later)):
            earlier = Memory.objects.filter(superseded_by__in=ids).select_related("text", "persona")
            for memory in earlier.order_by("first_seq"):
                if memory.pk not in seen and memory.superseded_by_id:
                    seen.add(memory.pk)
                    frontier[memory.pk] = memory
                    successor = later[memory.superseded_by_id]
                    reach.causes.setdefault(memory.pk, reach.causes.get(successor.pk, successor.pk))
                    reach.take(memory, successor)


def _take_groundless(reach: Reach, lost: Sequence[Evidence]) -> None:
    """Take each extracted memory that is left without a whole statement of its speaker's.

    The quotes that it was made with are one statement: "got a newt" and "his name is Gustav".
    """
    by_memory: dict[Memory, list[Evidence]] = defaultdict(list)
    for quote in lost:
        by_memory[quote.memory].append(quote)
    for memory, quotes in by_memory.items():
        witnesses = memory.evidence.filter(message__role=memory.speaker)
        left = witnesses.exclude(pk__in=[quote.pk for quote in quotes])
        left_in = set(left.values_list("message", flat=True))
        made_with = traces.first_cited(memory) if left_in else set()
        is_broken = any(
            one.message_id in made_with and one.message.role == memory.speaker for one in quotes
        )
        is_alone = not (left_in - made_with if is_broken else left_in)
        episode = getattr(quotes[0].message, "episode", None)
        if is_alone and memory.origin in EXTRACTED and reach.take(memory, episode):
            reach.groundless.append(memory)
        elif memory.pk not in reach.whole:
            reach.weakened += quotes
            reach.mentions.append(memory)


def _mark_sources_and_echoes(reach: Reach, memories: Sequence[Memory]) -> None:
    for memory in memories:
        if memory.kind == Kind.SUMMARY:  # it claims nothing of its own: its sources are offered
            its = reach.member.memories.filter(summaries__summary=memory)
            reach.mentions += its.surviving().with_text().order_by("first_seq")
            continue
        fingerprint = reach.fingerprints[memory] = traces.fingerprint_of(memory, reach.member)
        sources = traces.source_messages(memory)
        if memory.message_id:
            for message in sources:
                _mark_echoes(reach, [message], _taken_back(reach.member, message), memory)
            continue
        spans = {
            turn: (start, end)
            for turn, start, end in memory.evidence.values_list("message", "start", "end")
        }
        for message in sources:
            reach.mark(message, [spans[message.pk]], fingerprint, memory)
        _mark_echoes(reach, sources, fingerprint, memory)


def _taken_back(member: Member, message: Message, still_said: str = "") -> Fingerprint:
    """The rare words of a member's message. A reply shares its common ones by chance."""
    rare = Fingerprint.of(message.text.body).rare if message.role == Role.USER else frozenset()
    rare -= stems_in(f"{still_said} {member.display_name} {message.persona.name}")
    return Fingerprint(rare, rare, frozenset())


def _mark_echoes(
    reach: Reach, messages: Sequence[Message], fingerprint: Fingerprint, cause: Memory | None
) -> None:
    for reply in traces.echoes(messages, fingerprint):
        text = reply.text.body
        echoing = [
            span
            for span in masking.sentences(text)
            if fingerprint.is_echoed_in(stems_in(text[slice(*span)]))
        ]
        reach.mark(reply, echoing, fingerprint, cause)


def _mark_linked_echoes(reach: Reach, left: Mapping[Memory, str]) -> None:
    """In the member's own turns, when each of these memories is left with only this text."""
    own = echoes.standing().filter(sql.unindexed("reply__member", reach.member.pk))
    for echo in echoes.of_lost_words(left, own):
        reach.mark(echo.reply, [(echo.start, echo.end)], NO_WORDS, echo.source)


def _mark_linked_replies(reach: Reach, edited: Mapping[Memory, str] = {}) -> None:
    """Mark what the persona said of the words that go, in whatever words of its own."""
    left = dict.fromkeys(reach.whole.values(), "") | echoes.left_of_episodes(
        {
            one.message: masking.mask(one.message.text.body, one.spans)
            for one in reach.passages.values()
        }
    )
    left |= edited
    _mark_linked_echoes(reach, left)
    losing = {one.message_id: one for one in left if one.message_id and one.speaker == Role.USER}
    for ids in batched(list(losing)):
        its = Answer.objects.filter(reply__in=links.replies_to(ids)).exclude(reply__text__salt="")
        related = ("reply__text", "reply__episode", "reply__persona", "message__text")
        answers = its.select_related(*related).order_by("reply", "message")
        for reply, group in groupby(answers, key=lambda answer: answer.reply):
            burst = [answer.message for answer in group]
            said = [left[losing[m.pk]] if m.pk in losing else m.text.body for m in burst]
            lost = [losing[m.pk] for m in burst if m.pk in losing]
            if set(terms(" ".join(one.body for one in lost))) <= set(terms(" ".join(said))):
                continue  # the rest of the burst says it all again
            names = f"{reach.member.display_name} {reply.persona.name}"
            if spans := echoes.about_what_is_lost(reply.text.body, " ".join(said), names=names):
                reach.mark(reply, spans, NO_WORDS, lost[0])


def _mark_restatements(
    reach: Reach, searched: MemoryQuerySet, successors: set[UUID], with_mentions: bool
) -> None:
    """Sort whatever else holds the words into messages that say the same, and mere mentions."""
    wanted = {m: one for m, one in reach.fingerprints.items() if with_mentions or not m.message_id}
    by_term: dict[str, list[Memory]] = defaultdict(list)
    for memory, fingerprint in wanted.items():
        for term in fingerprint.telling:
            by_term[term].append(memory)
    stating: dict[Memory, list[Memory]] = defaultdict(list)
    others = searched.select_related("message__text", "message__episode")
    for other, heard in traces.sharing(others, list(wanted.values())) if wanted else ():
        for memory in dict.fromkeys(
            m for term in sorted(heard & by_term.keys()) for m in by_term[term]
        ):
            fingerprint = reach.fingerprints[memory]
            if other.pk not in reach.whole and (
                fingerprint.is_stated_in(heard)
                or (not other.message_id and fingerprint.core <= heard)
            ):
                stating[memory].append(other)
    for memory, found in stating.items():
        reach.mentions += found
        # A message makes no one claim, so only its true repeats say the same.
        if memory.kind not in NEVER_SAID and not memory.message_id:
            _mark_those_that_follow(
                reach, memory, [one for one in found if one.pk not in successors], found
            )


def _mark_those_that_follow(
    reach: Reach, memory: Memory, candidates: list[Memory], stating: list[Memory]
) -> None:
    fingerprint = reach.fingerprints[memory]
    independent = [one for one in stating if not one.message_id and one.speaker == Role.USER]
    quoted = Evidence.objects.filter(memory__in=independent)
    their_sources = set(quoted.values_list("message_id", flat=True)) if independent else set()
    messages = [one.message for one in candidates if one.message]
    for message in messages:
        spans = restating.claiming(message.text.body, fingerprint)
        if spans and message.pk not in their_sources:
            reach.mark(message, spans, fingerprint, memory)
            _mark_echoes(reach, [message], fingerprint, memory)
    if independent or any(
        one.role == Role.USER and one.pk not in reach.passages for one in messages
    ):
        return
    # The persona can have had the words from nowhere else.
    for message in messages:
        if message.role == Role.PERSONA and message.sent_at >= memory.stated_at:
            spans = restating.stating(message.text.body, fingerprint)
            reach.mark(message, spans, fingerprint, memory)


def _finish(reach: Reach) -> Reach:
    """Take what the persona's echoes gave rise to, and leave as mentions only what stays."""
    replies = [pk for pk, one in reach.passages.items() if one.message.role == Role.PERSONA]
    for quote in traces.citations(reach.member, replies):
        memory, passage = quote.memory, reach.passages[quote.message_id]
        heard = stems_in(memory.body)
        is_marked = any(start < quote.end and quote.start < end for start, end in passage.spans)
        if memory.speaker == Role.PERSONA and (
            is_marked or any(one.is_echoed_in(heard) for one in passage.fingerprints)
        ):
            reach.take(memory, getattr(passage.message, "episode", None))
    for memory in reach.whole.values():
        reach.passages.pop(memory.message_id or 0, None)
    reach.weakened = [quote for quote in reach.weakened if quote.memory_id not in reach.whole]
    reach.mentions = [
        memory
        for memory in dict.fromkeys(reach.mentions)
        if memory.pk not in reach.whole and memory.message_id not in reach.passages
    ]
    return reach
