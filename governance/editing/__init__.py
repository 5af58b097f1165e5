"""Entering, correcting, hiding and restricting memories; editing and deleting messages."""
