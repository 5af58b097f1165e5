"""Storing a message."""
