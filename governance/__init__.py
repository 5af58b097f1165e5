"""Who may change memory, and the record of it. Each function takes an explicit actor."""
