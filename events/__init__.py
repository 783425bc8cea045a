"""The event log, its media store and its projections."""
