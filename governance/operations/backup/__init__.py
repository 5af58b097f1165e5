"""Copying the whole database to one file, and back, on SQLite and PostgreSQL alike."""
