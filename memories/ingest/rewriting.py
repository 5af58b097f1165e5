"""Giving a stored message new text: an edit overwrites it, and a correction supersedes it."""

from copy import copy

from memories import dispatch, links
from memories.ingest.checks import Checked
from memories.ingest.exchange import Exchange, episode_fields, follow_up
from memories.inputs import MAX_ID
from memories.language import rewording
from memories.ledger.writer import LedgerWriter, Quote, open_ledger
from memories.models import Answer, Memory, Message, Review
from memories.privacy import reach
from memories.vocabulary import Action, Origin, Status
from memories.writeback import admission, restriction, slots, suppression, withdrawal
from memories.writeback.screening import Decision, Screen


def reach_of(message: Message, text: str, *, takes_back: bool | None = None) -> reach.Reach:
    """What giving the message this text takes back, of its member's."""
    lost = withdrawal.requote(message, text)[1]
    own = [quote for quote in lost if quote.memory.member_id == message.member_id]
    if takes_back is None:
        takes_back = rewording.takes_back(message.text.body, text)
    return reach.of_edit(message.member, message, text, own, takes_back=takes_back)


def replace_text(ledger: LedgerWriter, message: Message, text: str) -> None:
    _move_quotes(ledger, message, message, text)
    ledger.rewrite(message, text, Action.EDITED)


def edit(ledger: LedgerWriter, message: Message, checked: Checked, decision: Decision) -> None:
    """The caller has erased what stood on the old words alone."""
    replace_text(ledger, message, decision.text)
    if hasattr(message, "episode"):
        episode = message.episode
        restriction.tighten(ledger, episode, decision.protection)
        was_kept_out = episode.status == Status.REJECTED and message.incidents.flagged().exists()
        is_open_to_change = episode.status in (Status.ACTIVE, Status.PRUNED) or was_kept_out
        if is_open_to_change and episode.status != decision.status:
            ledger.change(episode, Action.EDITED, status=decision.status)
        is_waiting = episode.reviews.filter(state=Review.State.OPEN).exists()
        if episode.status == decision.status and not is_waiting:
            follow_up(ledger, [(episode, decision)])
    elif decision.makes_a_memory:
        episode = ledger.create(message.text, **episode_fields(message, decision))
        follow_up(ledger, [(episode, decision)])
    withdrawal.restore_ended(ledger, [message])  # the rules will end it again, if they should
    _read_again(ledger, message, checked)


def correct(ledger: LedgerWriter, old: Memory, checked: Checked, reason: str) -> Decision:
    """A new message takes the old one's id, time and place, and is read for its facts."""
    former, exchange = old.message, Exchange(Screen(ledger.member))
    assert former  # `old` is its episode
    former.member = ledger.member
    text = checked.analysis.text
    decision = exchange.decide(former, checked, former_text=old.body, corrects=old)
    if decision.error:
        return decision
    taken_back = reach_of(former, text)
    withdrawal.restore_ended(ledger, [former])

    message = copy(former)
    message.pk, message._state.adding, message._state.fields_cache = None, True, {}
    message.text = ledger.write_text(text, **former.text.details)
    former.external_id = f"corrected:{former.pk}:{former.external_id}"[:MAX_ID]
    former.stage = Message.Stage.DONE
    former.save(update_fields=["external_id", "stage"])
    message.save()
    Answer.objects.bulk_create(
        [Answer(reply=message, message_id=one.message_id) for one in former.answers.all()]
        + [Answer(reply_id=one.reply_id, message=message) for one in former.answered_by.all()]
    )
    fields = (
        episode_fields(message, decision)
        | (decision.protection | restriction.own_protection(old)).fields()
    )
    fields |= {"origin": Origin.ENTERED, "is_correction": True, "protected": old.protected}
    successor = ledger.create(message.text, reason=reason, **fields)

    _move_quotes(ledger, former, message, text)
    admission.succeed(ledger, old, successor)
    withdrawal.weaken(ledger, taken_back.weakened)
    replaced = withdrawal.replaced_by(taken_back.groundless)
    for memory in taken_back.groundless:
        if memory.status != Status.SUPERSEDED:
            suppression.release(ledger, suppression.suppressed_with(memory, Status.HIDDEN))
            slots.supersede(ledger, memory, successor, at=former.sent_at)
    for earlier in replaced:
        slots.reinstate(ledger, earlier)
    follow_up(ledger, [(successor, decision)])
    _read_again(ledger, message, checked)
    return decision.with_memory(successor)


def _move_quotes(ledger: LedgerWriter, former: Message, message: Message, text: str) -> None:
    for memory, quote in withdrawal.requote(former, text)[0]:
        owner = ledger.member if memory.member_id == ledger.member.pk else ledger.member.guild.owner
        with open_ledger(owner, ledger.actor, batch=ledger.batch) as its_ledger:
            moved = Quote(message.pk, quote.start, quote.end)
            its_ledger.change(memory, Action.EDITED, cite=[moved], uncite=[former.pk])


def _read_again(ledger: LedgerWriter, message: Message, checked: Checked) -> None:
    message.echoes.all().delete()
    links.add_echoes({message: checked.echoed})
    message.stage = Message.Stage.DONE if checked.findings else Message.Stage.RULES
    message.attempts, message.triaged = 0, False
    message.save(update_fields=["stage", "attempts", "triaged"])
    dispatch.enqueue_for(ledger.member, "memories.tasks.write_back")
