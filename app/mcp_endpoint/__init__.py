"""/mcp: each kind of job as tools of the Model Context Protocol."""

from app.mcp_endpoint.route import mount_mcp

__all__ = ["mount_mcp"]
