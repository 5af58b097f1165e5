"""The `markdown` format: one file per member, for a person to read."""
