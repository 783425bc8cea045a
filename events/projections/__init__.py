"""The tables projected from the log. Importing a module here registers its tables and handlers."""

from events.projections import branches, calls, descriptions, entries, frames, images, owner

__all__ = ["branches", "calls", "descriptions", "entries", "frames", "images", "owner"]
