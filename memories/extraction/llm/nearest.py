"""The known facts that the model is shown, and what follows when it relates a claim to one."""

from collections.abc import Sequence
from dataclasses import replace

from memories.extraction import known
from memories.extraction.known import Known
from memories.extraction.llm.replies import Claim
from memories.language import wording
from memories.language.marks import PROPER_NAME
from memories.language.terms import terms
from memories.models import Member, Message
from memories.models.memory import Traits
from memories.privacy.exposure import Audience, withheld_because
from memories.privacy.protection import Protection
from memories.scope import Scope
from memories.vocabulary import Kind, Privacy, RoomKind
from memories.writeback import slots
from memories.writeback.proposals import Proposal

SHOWN = 15
NEGATIONS = frozenset({"no", "not", "never"})
SHARED_TERM, ONE_VALUE = 0.3, 0.15  # worth as much as this cosine


def to_show(member: Member, messages: Sequence[Message]) -> list[Known]:
    """Only what the room may hear, since the model's wording can borrow from all that it sees."""
    first = messages[0]
    audience = Audience.of(Scope(member, first.persona, first.room))
    in_public = any(message.room_kind == RoomKind.PUBLIC for message in messages)
    heard = [
        fact
        for fact in ([] if first.fiction else Known.stored(member))
        if fact.memory
        and not withheld_because(Traits.of(fact.memory), audience)
        and (fact.memory.privacy == Privacy.PUBLIC or not in_public)
    ]
    said = {term for message in messages for term in terms(message.text.body)}
    vectors = [known.vector_of(one.episode) for one in messages if hasattr(one, "episode")]

    def nearness(fact: Known) -> float:
        # A fact that holds one value is the likeliest to be replaced in words that share none.
        by_words = SHARED_TERM * len(said & fact.stems) + ONE_VALUE * slots.holds_one(fact.slot)
        return by_words + max(map(fact.likeness, vectors), default=0.0)

    return sorted(heard, key=nearness, reverse=True)[:SHOWN]


def relate(proposal: Proposal, claim: Claim, shown: Sequence[Known], said: str) -> Proposal:
    """The model's word settles an update only where the two visibly bear on each other."""
    if proposal.kind != Kind.FACT or not 0 < claim.known <= len(shown):
        return proposal
    fact, relation = shown[claim.known - 1], claim.relation
    if relation == "repeats" and not _tells_apart(proposal.text, fact.text):
        return replace(proposal, text=fact.text, slot=fact.slot, value=fact.value)
    if relation in ("new", "repeats"):
        return proposal
    shares_words = bool(set(terms(f"{said} {proposal.text}")) & fact.stems)
    shares_slot = proposal.slot == fact.slot and slots.holds_one(fact.slot)
    if proposal.inferred or relation == "may_end" or not (shares_words or shares_slot):
        return proposal if relation == "refines" else replace(proposal, doubts=(fact.key,))
    if relation == "refines":
        guarded = Protection.of_memory(fact.memory) if fact.memory else Protection()
        return replace(proposal, refines=(fact.key,), protection=proposal.protection | guarded)
    return replace(proposal, ends=(fact.key,), takes_back=relation == "corrects")


def _denies(text: str) -> bool:
    return any(one in NEGATIONS or one.endswith("n't") for one in wording.of_text(text))


def _tells_apart(new: str, old: str) -> bool:
    """Whether the new wording has a name, number, letter or symbol that the old lacks."""
    added = set(wording.of_text(new)) - set(wording.of_text(old)) - {"a", "i"}
    names = {piece for name in PROPER_NAME.findall(new) for piece in wording.of_text(name)}
    is_denied = _denies(new) != _denies(old)
    return is_denied or any(one in names or len(one) == 1 or one[0].isdigit() for one in added)
