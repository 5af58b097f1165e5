"""A mem0 id outlives updates, while a correction has an id of its own. So a chain of corrections
goes by the id of its first version, and the id of any version leads to the latest."""

from memories.models import Memory


def of(memory: Memory) -> list[Memory]:
    """The versions that led to it, oldest first, and itself."""
    versions = [memory]
    while versions[0].is_correction:
        replaced = versions[0].predecessors.select_related("text", "persona")
        # The corrected one is superseded before any rival that its correction displaces.
        earlier = replaced.filter(created_at__lt=versions[0].created_at).order_by("seq").first()
        if earlier is None:
            break
        versions.insert(0, earlier)
    return versions


def latest(memory: Memory) -> Memory:
    while (successor := memory.superseded_by) and memory in of(successor):
        memory = successor
    return memory
