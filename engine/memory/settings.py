from pydantic import Field

from engine.section import Section


class MemorySettings(Section):
    retention_days: int = Field(
        default=0, ge=0, le=100_000, description="How many days back recall reaches. 0 is unlimited."
    )
    max_entries: int = Field(
        default=0,
        ge=0,
        le=10**9,
        description="How many of the latest entries recall reaches. 0 is unlimited.",
    )
