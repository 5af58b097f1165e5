"""Running an installation: settings, background work, retention, backups, verification."""
