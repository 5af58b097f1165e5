"""The lines that give a memory's later words, as far as the audience may hear them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from itertools import groupby
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet

from memories import sql
from memories.language.inert import inert
from memories.language.masking import has_words, readable
from memories.models import LaterWords, Message, SummarySource
from memories.privacy.exposure import Audience
from memories.recall import recalled
from memories.recall.recalled import RecalledMemory
from memories.vocabulary import Origin, Role

MOST_DAYS, MOST_A_DAY = 3, 5  # the latest of each


def heard(
    cards: Sequence[RecalledMemory], audience: Audience, only: Collection[UUID] | None
) -> dict[UUID, list[LaterWords]]:
    """For each card's id, oldest first."""
    if not (flagged := [card for card in cards if card.has_later_words]):
        return {}
    links = _links_of(flagged)
    episodes = {one.message.episode.pk for _, one in links if hasattr(one.message, "episode")}
    exposed = recalled.read([str(sql.stored_uuid(pk)) for pk in episodes], audience, 0).values()
    audible = {card.id for card in exposed if only is None or card.id in only}
    found: dict[UUID, list[LaterWords]] = defaultdict(list)
    before = None
    for card_id, link in links:
        message, so_far = link.message, found[card_id]
        if hasattr(message, "episode"):
            is_heard = message.episode.pk in audible
        else:  # a bare "yeah" has no privacy of its own, and goes with the line that it answers
            is_heard = bool(so_far) and so_far[-1] is before and _is_beside(message, so_far[-1])
        if is_heard and has_words(_words(link)):
            so_far.append(link)
        before = link
    return found


def _links_of(cards: Sequence[RecalledMemory]) -> list[tuple[UUID, LaterWords]]:
    """Card by card. A summary has those of the lines that it tells, unless it tells them too."""
    ids = [card.id for card in cards]
    pairs = set(_sources_with_links(ids))
    links = _links([*ids, *{source for _, source in pairs}])
    found = {
        (card.id, one.message_id, one.start): (card.id, one)
        for card in cards
        for one in links
        if one.memory_id == card.id or ((card.id, one.memory_id) in pairs and _is_untold(one, card))
    }
    return list(found.values())


@sql.compiled
def _sources_with_links(summary_ids: list[UUID]) -> QuerySet[SummarySource, tuple[UUID, UUID]]:
    linked = Exists(LaterWords.objects.filter(memory=OuterRef("source")))
    sources = SummarySource.objects.filter(linked, summary__in=summary_ids)
    return sources.values_list("summary", "source")


@sql.compiled
def _links(memory_ids: list[UUID]) -> QuerySet[LaterWords]:
    standing = Message.objects.uncovered().filter(pk=OuterRef("message"), abandoned_at=None)
    said = LaterWords.objects.filter(Exists(standing), memory__in=memory_ids)
    related = ("memory__text", "message__text", "message__episode", "message__persona")
    return said.select_related(*related).order_by("message__sent_at", "message", "start")


def _is_untold(link: LaterWords, summary: RecalledMemory) -> bool:
    """Whether it has the earlier line without the later words. Prose may have any line."""
    is_prose = summary.origin == Origin.MODEL
    return (is_prose or link.memory.body in summary.text) and _words(link) not in summary.text


def lines(links: Sequence[LaterWords], since: datetime) -> list[str]:
    """What was said before the memory was last affirmed no longer bears on it."""
    return list(_lines([one for one in links if one.message.sent_at >= since]))[-MOST_DAYS:]


def _lines(links: Sequence[LaterWords]) -> Iterator[str]:
    for day, group in groupby(links, key=lambda one: one.message.local_time.date()):
        said = list(group)[-MOST_A_DAY:]
        if any(one.message.role == Role.USER and hasattr(one.message, "episode") for one in said):
            yield f"later, {day}: {' '.join(map(_quoted, said))}"


def _quoted(link: LaterWords) -> str:
    if link.message.role == Role.PERSONA:
        return f"[{inert(link.message.persona.name)}: {inert(_words(link))}]"
    return '"{}"'.format(inert(_words(link)).replace('"', "'"))


def _words(link: LaterWords) -> str:
    return readable(link.message.text.body[link.start : link.end])


def _is_beside(message: Message, link: LaterWords) -> bool:
    return (message.room_id, message.room_kind) == (link.message.room_id, link.message.room_kind)
