"""Policy, rooms, personas, keys, staff, and import and export."""
