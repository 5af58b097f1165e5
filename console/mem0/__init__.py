"""The routes that mem0's own `MemoryClient` calls, answered from Confidante's memory."""
