"""Takes the snapshot of a moment, and records it once."""

from datetime import UTC, datetime
from random import Random

from engine.context import festivals, sky
from engine.context.facts import Facts
from engine.context.news import overhear
from engine.context.outside import SourceFailed, recall
from engine.context.weather import recent_weather, weather_at, weather_source
from engine.context.wording import in_words
from engine.diary import Diary
from events.event import Event, NewEvent
from events.log import Log
from events.payloads.calls import StepFailed
from events.payloads.telling import ContextRecorded
from events.times import stamp

_LOOK_BACK = 24  # contexts, for a recent reading and for headlines already heard


def _key(moment: datetime) -> str:
    return f"context:{stamp(moment)}"


def recorded_context(log: Log, moment: datetime) -> Event[ContextRecorded] | None:
    event = log.find(_key(moment))
    return log.get(event.position, ContextRecorded) if event else None


def record_context(
    diary: Diary, moment: datetime, seed: int, *, with_news: bool | None = None
) -> Event[ContextRecorded]:
    """The moment's context: the recorded one if there is one, with no call to any service."""
    log = diary.log
    if recorded := recorded_context(log, moment):
        return recorded
    if with_news is None:
        with_news = Random(f"news share {seed}").random() < diary.settings.context.news_share
    text, facts = take_snapshot(diary, moment, seed, with_news=with_news)
    with log.transaction():
        if recorded := recorded_context(log, moment):
            return recorded
        failures = [
            log.append(NewEvent(StepFailed(step="context", job=_key(moment), reason=reason), moment)).position
            for reason in facts.failures
        ]
        payload = ContextRecorded(text=text, facts=facts.model_dump_json(exclude_none=True), seed=seed)
        event = log.append(NewEvent(payload, moment, _key(moment), causes=failures))
    warned = recall(diary).warned
    for reason in sorted(set(facts.failures) - warned):
        diary.report.warn(reason)
        warned.add(reason)
    return log.get(event.position, ContextRecorded)


def take_snapshot(diary: Diary, moment: datetime, seed: int, *, with_news: bool) -> tuple[str, Facts]:
    """The prompt's text and the facts behind it. Nothing is recorded."""
    place, moment = diary.settings.place, moment.astimezone(UTC)
    local = moment.astimezone(diary.zone)
    earlier = _facts_before(diary.log, moment)
    news, left_out = overhear(diary, moment, Random(f"news {seed}"), earlier) if with_news else ([], {})
    try:
        weather = weather_at(diary, moment, earlier)
    except SourceFailed as failure:
        left_out[f"weather ({weather_source(diary)})"] = str(failure)
        weather = recent_weather(moment, earlier)
    sun = sky.sun_at(local, *place.position) if place.position else None
    hemisphere = sky.hemisphere_of(place)
    facts = Facts(
        time=local,
        part_of_day=sky.part_of_day(local, sun),
        weekend=festivals.is_weekend(local.date(), place),
        season=sky.season_at(local, hemisphere) if hemisphere else None,
        turning_point=sky.turning_point_near(local, hemisphere),
        holidays=festivals.holidays_from(local.date(), place),
        sun=sun,
        moon=sky.moon_at(local),
        weather=weather,
        news=news,
        failures=[diary.redact(f"Could not get {source}: {why}.") for source, why in left_out.items()],
    )
    return in_words(facts, local, place), facts


def _facts_before(log: Log, moment: datetime) -> list[Facts]:
    rows = log.query(
        "SELECT facts FROM contexts WHERE time < ? ORDER BY time DESC LIMIT ?", moment, _LOOK_BACK
    )
    return [Facts.model_validate_json(row["facts"] or "{}") for row in rows]  # an erased text is empty
