"""Precise English rules that turn a message into proposals, with no language model."""

from memories.extraction.rules.reading import propose

__all__ = ["propose"]
