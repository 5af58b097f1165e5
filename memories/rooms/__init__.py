"""What a room remembers of all its speakers."""
