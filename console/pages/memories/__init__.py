"""Finding, reading and changing memories and fragments."""
