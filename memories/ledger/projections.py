"""What is worked out from a memory's text: slot and claim keys, terms, graph links and vector."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from memories import salience, signing, sql
from memories.analysis import Analysis
from memories.backends import embedder
from memories.language import wording
from memories.language.dates import periods_named
from memories.language.marks import PROPER_NAME, marks_of
from memories.language.terms import ANALYSER, term_ids, terms, unaccented
from memories.models import Memory, SearchEntry
from memories.models.memory import Summarised
from memories.privacy.fingerprints import Fingerprint
from memories.vocabulary import Kind, Status

FROM_WORDS = ["terms", "links", "distinctive_terms", "marks", "first_day", "last_day"]
FROM_WORDS += ["wording", "analyser"]


def slot_key(member_id: int, slot: str) -> int:
    return signing.lookup_key("slot", member_id, slot)


def claim_key(member_id: int, kind: str, text: str, slot: str, value: str) -> int:
    """Equal for two memories that say the same thing."""
    return signing.lookup_key("claim", member_id, kind, wording.claim(text, slot, value))


def set_keys(memory: Memory) -> None:
    memory.slot_key = memory.claim_key = None
    if memory.kind == Kind.EPISODE or memory.status == Status.ERASED:
        return
    owner = memory.member_id
    memory.claim_key = claim_key(owner, memory.kind, memory.body, memory.slot, memory.value)
    if memory.slot:
        memory.slot_key = slot_key(owner, memory.slot)


def index(memories: Sequence[Memory], analyses: Sequence[Analysis | None] = ()) -> None:
    """Add search entries. No model is called: one whose analysis has no vector gets it later."""
    sql.insert(
        [
            entry_of(memory, analysis)
            for memory, analysis in zip_longest(memories, analyses)
            if memory.status != Status.ERASED
        ]
    )


def refresh(memories: Sequence[Memory]) -> None:
    """Make again what their words give. A vector that is there stays, since it is slow to make."""
    SearchEntry.objects.bulk_create(
        map(entry_of, memories),
        update_conflicts=True,
        unique_fields=["memory"],
        update_fields=FROM_WORDS,
    )


def vector_fields(analysis: Analysis) -> dict[str, Any]:
    """The fields of a search entry that the encoder's reading of its text gives."""
    if not analysis.is_encoded:
        return {}
    fields: dict[str, Any] = {"judged": True, "salience": salience.of(analysis)}
    fields["aspect"] = salience.aspect_of(analysis).value
    if analysis.vector is not None and embedder.is_local():
        fields["vector"] = embedder.pack(analysis.vector).tobytes()
        fields["embedder"] = embedder.embedder_id()
    return fields


def terms_of(memory: Memory, analysis: Analysis | None = None) -> str:
    details = memory.text.details
    found = (analysis or Analysis(memory.body)).terms + terms(" ".join(details.get("keywords", ())))
    # "Where is my city?" should find "Lives in Leeds", whose slot is user.city.
    topic = terms(details["slot"].rpartition(".")[2]) if "slot" in details else []
    # "Sao Paulo" should find "São Paulo", although "sao" is also a word of its own.
    others = {*topic, *map(unaccented, found)} - set(found)
    return _joined([*found, *sorted(others)])


def entry_of(memory: Memory, analysis: Analysis | None = None) -> SearchEntry:
    analysis = analysis.of(memory.body) if analysis else Analysis(memory.body)
    details = memory.text.details
    names = [
        name for entity in details.get("entities", ()) for name in (entity["name"], entity["of"])
    ]
    if not memory.message_id:
        names += PROPER_NAME.findall(memory.body)
    periods = periods_named(memory.body, memory.stated_at) if memory.kind != Kind.SUMMARY else []
    if memory.occurred_on:
        periods = [(memory.occurred_on, memory.occurred_on)]
    first_day, last_day = (day.toordinal() for day in periods[0]) if periods else (0, 0)
    return sql.new(
        SearchEntry,
        memory_id=memory.pk,
        terms=terms_of(memory, analysis),
        links=_joined(sorted(set(terms(" ".join(names))))),
        distinctive_terms=""
        if memory.message_id
        else _joined(sorted(Fingerprint.of(memory.body, memory.value).rare)),
        marks=marks_of(memory.body, names_a_time=bool(periods)),
        first_day=first_day,
        last_day=last_day,
        wording=wording.key_of(memory.speaker, memory.body),
        summarised=(Summarised.NOT if memory.message_id else Summarised.MONTH).value,
        analyser=ANALYSER,
        **{"vector": b"", "embedder": 0} | vector_fields(analysis),
    )


def _joined(some_terms: list[str]) -> str:
    return " ".join(map(str, term_ids(some_terms)))
