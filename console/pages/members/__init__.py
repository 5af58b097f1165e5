"""A guild's members, and what staff can do about one."""
