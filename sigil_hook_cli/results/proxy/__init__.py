"""`mcp-proxy`: between an MCP client and a stdio server, it judges calls and inspects results."""
