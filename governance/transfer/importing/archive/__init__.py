"""Taking in the `confidante` format, with each memory's history."""
