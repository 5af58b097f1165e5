"""Precise English rules that turn a message into proposals, with no language model."""

from memories.writeback.rules.reading import propose

__all__ = ["propose"]
