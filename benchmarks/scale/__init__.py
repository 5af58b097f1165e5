"""How the service behaves with many memories, many members and many clients."""
