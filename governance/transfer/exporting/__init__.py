"""Writing a member or a guild to a file."""
