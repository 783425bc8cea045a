from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """One table of diary.toml. Every key has a default and a description; unknown keys are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
