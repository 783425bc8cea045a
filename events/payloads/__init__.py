"""The event types, by subject. docs/events.md is their reference."""
