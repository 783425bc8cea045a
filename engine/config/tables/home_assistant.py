from typing import Self

from pydantic import Field, field_validator, model_validator

from engine.base.section import Section

MOST_TOPICS = 10


class ChosenTopic(Section):
    topic: str = Field(min_length=1, max_length=200)
    label: str = Field(min_length=1, max_length=40)
    field: str = Field(default="", max_length=100)  # of JSON; dots lead further in
    unit: str = Field(default="", max_length=10)

    @field_validator("topic")
    @classmethod
    def _one_topic(cls, topic: str) -> str:
        if "+" in topic or "#" in topic or not topic.isprintable():
            raise ValueError("name one whole topic, with no + or #.")
        return topic


class HomeAssistantSettings(Section):
    """[home_assistant]"""

    enabled: bool = Field(
        default=False, description="Show the diary and its alerts in Home Assistant, through [mqtt]."
    )
    topics: tuple[ChosenTopic, ...] = Field(
        default=(),
        max_length=MOST_TOPICS,
        description="Sensors that the writer is told of. Each has a `topic` and a `label`, and may have "
        "a `unit` and the `field` to take from JSON.",
    )

    @model_validator(mode="after")
    def _labelled_once_each(self) -> Self:
        labels = [each.label.casefold() for each in self.topics]
        if twice := next((each.label for each in self.topics if labels.count(each.label.casefold()) > 1), ""):
            raise ValueError(f"two topics have the label {twice!r}. Give each its own.")
        return self
