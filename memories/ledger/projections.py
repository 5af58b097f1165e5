"""What is worked out from a memory's text: slot and claim keys, terms, graph links and vector."""

from collections.abc import Sequence

from memories import signing, sql
from memories.backends import embedder
from memories.language import wording
from memories.language.dates import periods_named
from memories.language.marks import PROPER_NAME, marks_of
from memories.language.masking import MASK
from memories.language.terms import ANALYSER, term_ids, terms
from memories.models import Memory, SearchEntry
from memories.privacy.fingerprints import Fingerprint
from memories.vocabulary import Kind, Status


def slot_key(member_id: int, slot: str) -> int:
    return signing.lookup_key("slot", member_id, slot)


def claim_key(member_id: int, kind: str, text: str, slot: str, value: str) -> int:
    """Equal for two memories that say the same thing."""
    said = wording.of_value(value) if slot and value else wording.of_text(text)
    return signing.lookup_key("claim", member_id, kind, slot, said)


def set_keys(memory: Memory) -> None:
    memory.slot_key = memory.claim_key = None
    if memory.kind == Kind.EPISODE or memory.status == Status.ERASED:
        return
    owner = memory.member_id
    memory.claim_key = claim_key(owner, memory.kind, memory.body, memory.slot, memory.value)
    if memory.slot:
        memory.slot_key = slot_key(owner, memory.slot)


def index(memories: Sequence[Memory]) -> None:
    """Add search entries. A remote embedder is never called under a lock: the sweep does that."""
    searchable = [memory for memory in memories if memory.status != Status.ERASED]
    entries = [entry_of(memory) for memory in searchable]
    if embedder.is_local():
        vectors = embedder.embed([text_to_embed(memory) for memory in searchable])
        made_by = embedder.embedder_id()
        for entry, vector in zip(entries, vectors, strict=True):
            entry.vector, entry.embedder = vector.tobytes(), made_by
    sql.insert(entries)


def text_to_embed(memory: Memory) -> str:
    return memory.body.replace(MASK, "")


def terms_of(memory: Memory) -> str:
    details = memory.text.details
    found = terms(" ".join([memory.body, *details.get("keywords", ())]))
    # "Where is my city?" should find "Lives in Leeds", whose slot is user.city.
    topic = terms(details["slot"].rpartition(".")[2]) if "slot" in details else []
    return _joined([*found, *(term for term in topic if term not in found)])


def entry_of(memory: Memory) -> SearchEntry:
    details = memory.text.details
    names = [
        name for entity in details.get("entities", ()) for name in (entity["name"], entity["of"])
    ]
    if not memory.message_id:
        names += PROPER_NAME.findall(memory.body)
    periods = periods_named(memory.body, memory.stated_at)
    if memory.occurred_on:
        periods = [(memory.occurred_on, memory.occurred_on)]
    first_day, last_day = (day.toordinal() for day in periods[0]) if periods else (0, 0)
    return sql.new(
        SearchEntry,
        memory_id=memory.pk,
        terms=terms_of(memory),
        links=_joined(sorted(set(terms(" ".join(names))))),
        telling=""
        if memory.message_id
        else _joined(sorted(Fingerprint.of(memory.body, memory.value).rare)),
        marks=marks_of(memory.body, names_a_time=bool(periods)),
        first_day=first_day,
        last_day=last_day,
        vector=b"",
        embedder=0,
        analyser=ANALYSER,
    )


def _joined(some_terms: list[str]) -> str:
    return " ".join(map(str, term_ids(some_terms)))
