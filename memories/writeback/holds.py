"""What must wait for a reviewer, and in which queue."""

from memories.models import Memory, Review, Text
from memories.policy import Policy
from memories.privacy.instructions import reads_as_instruction
from memories.vocabulary import Kind, Queue
from memories.writeback.proposals import Proposal

Cause = Review.Cause

QUEUE_OF = {
    Cause.INSTRUCTION: Queue.HELD,
    Cause.SENSITIVE: Queue.HELD,
    Cause.THIRD_PARTY: Queue.HELD,
    Cause.CONFLICT: Queue.CONFLICT,
    Cause.LESSON: Queue.AMENDMENT,
    Cause.COMMITMENT: Queue.COMMITMENT,
    Cause.REPORT: Queue.REPORT,
}


def cause_to_hold(proposal: Proposal, policy: Policy, *, sensitive: bool) -> Cause | None:
    if proposal.kind == Kind.LESSON:
        return Cause.LESSON
    if proposal.kind == Kind.COMMITMENT:
        return Cause.COMMITMENT
    if reads_as_instruction(proposal.text):
        return Cause.INSTRUCTION
    if sensitive and policy.review_sensitive:
        return Cause.SENSITIVE
    if proposal.third_party and policy.review_third_party:
        return Cause.THIRD_PARTY
    return None


def open_review(memory: Memory, cause: Cause, note: Text | None = None) -> Review:
    return Review.objects.create(
        guild_id=memory.guild_id, memory=memory, queue=QUEUE_OF[cause], cause=cause, note=note
    )
