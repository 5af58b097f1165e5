"""The `confidante` format: versioned JSON Lines that hold all of a member or a guild."""
