"""What waits for a person: proposing it, trying it and deciding on it."""
