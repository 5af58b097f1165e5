"""A Model Context Protocol server at /mcp, over streamable HTTP."""
