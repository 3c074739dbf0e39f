"""Programs import the check pipeline from here."""

from app.checks.pipeline import check, validate

__all__ = ["check", "validate"]
