"""Reading what has changed in a member's life, and what is ahead of them, with the encoder."""

from memories.extraction.updates.reader import Reader

__all__ = ["Reader"]
