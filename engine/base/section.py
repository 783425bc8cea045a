from pydantic import BaseModel, BeforeValidator, ConfigDict

AnyCase = BeforeValidator(lambda typed: typed.strip().lower() if isinstance(typed, str) else typed)
OneOrMore = BeforeValidator(lambda typed: [typed] if isinstance(typed, str) else typed)


class Section(BaseModel):
    """One table of diary.toml. Every key has a default and a description; unknown keys are errors."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True, defer_build=True
    )
