"""Pages for people, rendered on the server."""

from app.dashboard.site import mount_dashboard

__all__ = ["mount_dashboard"]
