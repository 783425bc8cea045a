"""The whole of diary.toml. Each area defines its own tables."""

import re
from collections.abc import Iterable
from typing import Any

from pydantic import Field, ValidationInfo, field_validator

from engine.base.section import Section
from engine.camera.settings import CAMERA_NAME, MOST_CAMERAS, CameraSettings
from engine.config.presets import DEFAULT_PRESET, preset_named
from engine.config.tables.alerts import AlertSettings
from engine.config.tables.boredom import BoredomSettings
from engine.config.tables.checking import CheckingSettings
from engine.config.tables.console import ConsoleSettings
from engine.config.tables.context import ContextSettings, PlaceSettings
from engine.config.tables.home_assistant import HomeAssistantSettings
from engine.config.tables.keeper import BudgetSettings, KeeperSettings
from engine.config.tables.memory import MemorySettings, OutsideServer
from engine.config.tables.privacy import PrivacySettings
from engine.config.tables.publishing import DeploySettings, HugoSettings, SiteSettings
from engine.config.tables.roll_calls import RollCallSettings
from engine.config.tables.schedule import NEEDS_POSITION, ScheduleSettings, uses_the_sun
from engine.config.tables.variety import VarietySettings
from engine.config.tables.writing import NarratorSettings, WritingSettings
from engine.footage.settings import FootageSettings
from engine.keyframes.settings import KeyframeSettings
from engine.models.settings import OFF, ModelSettings, ProviderSettings, SpendSettings
from engine.mqtt.settings import MqttSettings
from events.cameras import SOLE_CAMERA, camera_key, zone_key
from events.masks import Box, Masks


class Settings(Section):
    preset: str = Field(default=DEFAULT_PRESET, description="The defaults and prompts to start from.")
    place: PlaceSettings = Field(default_factory=PlaceSettings)
    camera: CameraSettings = Field(default_factory=CameraSettings)
    cameras: dict[str, CameraSettings] = Field(default={}, max_length=MOST_CAMERAS)
    schedule: ScheduleSettings = Field(default_factory=ScheduleSettings)
    privacy: PrivacySettings = Field(default_factory=PrivacySettings)
    footage: FootageSettings = Field(default_factory=FootageSettings)
    keyframes: KeyframeSettings = Field(default_factory=KeyframeSettings)
    models: ModelSettings = Field(default_factory=ModelSettings)
    providers: dict[str, ProviderSettings] = {}
    spend: SpendSettings = Field(default_factory=SpendSettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    roll_calls: dict[str, RollCallSettings] = Field(default={}, max_length=10)
    mqtt: MqttSettings = Field(default_factory=MqttSettings)
    home_assistant: HomeAssistantSettings = Field(default_factory=HomeAssistantSettings)
    console: ConsoleSettings = Field(default_factory=ConsoleSettings)
    context: ContextSettings = Field(default_factory=ContextSettings)
    narrator: NarratorSettings = Field(default_factory=NarratorSettings)
    writing: WritingSettings = Field(default_factory=WritingSettings)
    variety: VarietySettings = Field(default_factory=VarietySettings)
    checking: CheckingSettings = Field(default_factory=CheckingSettings)
    boredom: BoredomSettings = Field(default_factory=BoredomSettings)
    memory: MemorySettings = Field(default_factory=MemorySettings)
    keeper: KeeperSettings = Field(default_factory=KeeperSettings)
    budget: BudgetSettings = Field(default_factory=BudgetSettings)
    mcp: dict[str, OutsideServer] = {}
    site: SiteSettings = Field(default_factory=SiteSettings)
    deploy: DeploySettings = Field(default_factory=DeploySettings)
    hugo: HugoSettings = Field(default_factory=HugoSettings)

    @field_validator("preset")
    @classmethod
    def _known_preset(cls, name: str) -> str:
        return preset_named(name)

    @field_validator("providers")
    @classmethod
    def _any_letter_case(cls, providers: dict[str, ProviderSettings]) -> dict[str, ProviderSettings]:
        return {name.lower(): provider for name, provider in providers.items()}

    @field_validator("cameras", mode="before")
    @classmethod
    def _named_once_each(cls, cameras: object, info: ValidationInfo) -> object:
        if not isinstance(cameras, dict) or not all(
            isinstance(each, dict | CameraSettings) for each in cameras.values()
        ):
            raise ValueError("give each camera a table with its name, such as [cameras.coop]")
        names = [camera_key(name) for name in cameras]
        for name in names:
            if not CAMERA_NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} cannot be a camera's name. Use up to 40 letters, digits and spaces"
                )
            if names.count(name) > 1:
                raise ValueError(f"two cameras are called {name!r}. Letter case does not tell them apart")
        if SOLE_CAMERA in names and info.data.get("camera", CameraSettings()) != CameraSettings():
            raise ValueError(f"[camera] is the one called {SOLE_CAMERA}. Keep it or [cameras.main], not both")
        return dict(zip(names, cameras.values(), strict=True))

    @field_validator("schedule")
    @classmethod
    def _knows_the_sun(cls, schedule: ScheduleSettings, info: ValidationInfo) -> ScheduleSettings:
        if schedule.daylight_only and "place" in info.data and info.data["place"].position is None:
            raise ValueError("daylight_only needs latitude and longitude under [place].")
        _check_position([*schedule.times, *schedule.windows], info)
        return schedule

    @field_validator("alerts")
    @classmethod
    def _hours_know_the_sun(cls, alerts: AlertSettings, info: ValidationInfo) -> AlertSettings:
        _check_position([hours for wish in alerts.watch_for for hours in getattr(wish, "hours", ())], info)
        return alerts

    @field_validator("roll_calls")
    @classmethod
    def _can_be_called(
        cls, rolls: dict[str, RollCallSettings], info: ValidationInfo
    ) -> dict[str, RollCallSettings]:
        _check_position([roll.at for roll in rolls.values()], info)
        if not {"camera", "cameras"} <= info.data.keys():  # a bad camera has its own message
            return rolls
        cameras = _all_cameras(info.data["camera"], info.data["cameras"])
        for name, roll in rolls.items():
            if not CAMERA_NAME.fullmatch(camera_key(name)):
                raise ValueError(f"{name!r} cannot be its name. Use up to 40 letters, digits and spaces")
            if roll.camera not in cameras and (roll.camera or len(cameras) > 1):
                fault = f"there is no camera {roll.camera!r}" if roll.camera else "say which camera counts"
                raise ValueError(f"in [roll_calls.{name}], {fault}. This diary has: {', '.join(cameras)}.")
            zones = cameras[roll.camera or next(iter(cameras))].zones
            if roll.zone and zone_key(roll.zone) not in map(zone_key, zones):
                raise ValueError(
                    f"in [roll_calls.{name}], that camera has no zone {roll.zone!r}. "
                    f"It has: {', '.join(zones) or 'none'}."
                )
        return rolls

    @property
    def all_cameras(self) -> dict[str, CameraSettings]:
        """Those with a table, by name. There is always at least one, though it may have no source."""
        return _all_cameras(self.camera, self.cameras)

    @property
    def has_source(self) -> bool:
        return any(camera.source for camera in self.all_cameras.values())

    @property
    def masks(self) -> Masks:
        return Masks(self.privacy.masks, {name: each.masks for name, each in self.all_cameras.items()})

    @property
    def zones(self) -> dict[str, dict[str, Box]]:
        """By camera."""
        return {name: each.zones for name, each in self.all_cameras.items() if each.zones}

    @property
    def zone_names(self) -> list[str]:
        return list(dict.fromkeys(name for zones in self.zones.values() for name in zones))

    def table_of(self, camera: str) -> str:
        """Where its keys are, or would go."""
        return "camera" if camera == SOLE_CAMERA and camera not in self.cameras else f"cameras.{camera}"

    def view_of(self, camera: str) -> str:
        """What it looks at, to follow "in": "the coop"."""
        table, name = self.all_cameras.get(camera), re.sub(r"[_-]+", " ", camera).removeprefix("the ")
        return (table and table.view) or ("the main view" if camera == SOLE_CAMERA else f"the {name}")

    def ignored_by(self, camera: str) -> tuple[Box, ...]:
        return self.keyframes.ignore + self.all_cameras.get(camera, CameraSettings()).ignore

    def scanning(self, camera: str) -> KeyframeSettings:
        """What is masked is also no activity, and is painted out of every signature."""
        return self.keyframes.model_copy(update={"ignore": self.ignored_by(camera) + self.masks.of(camera)})

    @property
    def has_checker(self) -> bool:
        return self.models.checker != OFF and self.checking.strictness != "fiction"

    def with_changes(self, changes: dict[str, Any]) -> "Settings":
        return Settings.model_validate(overlay(self.model_dump(exclude_unset=True), changes))


def _all_cameras(main: CameraSettings, named: dict[str, CameraSettings]) -> dict[str, CameraSettings]:
    return ({SOLE_CAMERA: main} if not named or main != CameraSettings() else {}) | named


def _check_position(times: Iterable[object], info: ValidationInfo) -> None:
    if uses_the_sun(times) and "place" in info.data and info.data["place"].position is None:
        raise ValueError(NEEDS_POSITION)


def overlay(base: dict[str, Any], top: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in top.items():
        below = base.get(key)
        merged[key] = overlay(below, value) if isinstance(value, dict) and isinstance(below, dict) else value
    return merged
