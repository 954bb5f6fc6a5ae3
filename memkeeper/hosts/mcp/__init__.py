"""Memory as an MCP server."""

from memkeeper.hosts.extras import needs_extra

with needs_extra("mcp"):
    from memkeeper.hosts.mcp.http import serve_http
    from memkeeper.hosts.mcp.server import build_server

__all__ = ["build_server", "serve_http"]
