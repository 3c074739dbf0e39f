"""Pages for people, rendered on the server."""

from app.dashboard.routing import ErrorPages
from app.dashboard.site import mount_dashboard

__all__ = ["ErrorPages", "mount_dashboard"]
