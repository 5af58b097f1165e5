"""The running processes: supervisor, broker, health, metrics and logs."""
