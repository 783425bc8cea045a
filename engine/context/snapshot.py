"""Takes the snapshot of a moment, and records it once."""

from datetime import UTC, datetime
from importlib import import_module
from random import Random
from weakref import WeakKeyDictionary

from pydantic import TypeAdapter

from engine.context.almanac import almanac_at
from engine.context.facts import Facts
from engine.context.outside import SourceFailed
from engine.context.provider import Finding, Inquiry
from engine.context.wording import almanac_lines
from engine.diary import Diary
from events.event import Event, NewEvent
from events.log import Log
from events.payloads.calls import StepFailed
from events.payloads.entries import ContextRecorded
from events.times import stamp

_LOOK_BACK = 24  # contexts, for a recent reading and for headlines already heard

_warned: WeakKeyDictionary[Log, set[str]] = WeakKeyDictionary()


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
    warned = _warned.setdefault(log, set())
    for reason in sorted(set(facts.failures) - warned):
        diary.report.warn(
            f"{reason} Entries carry on without it. If that lasts, check the network and [context]."
        )
        warned.add(reason)
    return log.get(event.position, ContextRecorded)


def take_snapshot(diary: Diary, moment: datetime, seed: int, *, with_news: bool) -> tuple[str, Facts]:
    """The prompt's text and the facts behind it. Nothing is recorded."""
    place, moment = diary.settings.place, moment.astimezone(UTC)
    local = moment.astimezone(diary.zone)
    almanac, earlier = almanac_at(local, place), _facts_before(diary.log, moment)
    lines, tags, credits, failures = almanac_lines(almanac, local, place), set(almanac.tags), [], []
    found = {}
    sensors = {"sensors": "engine.context.sensors"} if diary.settings.home_assistant.topics else {}
    for key, module in (sensors | diary.settings.context.providers).items():
        if key == "news" and not with_news:
            continue
        finding = _find(module, Inquiry(diary, moment, Random(f"{key} {seed}"), earlier))
        lines += finding.lines
        tags |= finding.tags
        credits += [finding.credit] if finding.credit else []
        for source, why in finding.failures.items():
            failures.append(diary.redact(f"Could not get {key}{source and f' ({source})'}: {why}."))
        if finding.facts is not None:
            found[key] = TypeAdapter(object).dump_python(finding.facts, mode="json", exclude_none=True)
    gathered = {"tags": sorted(tags), "credits": credits, "failures": failures}
    facts = Facts.model_validate(found | dict(almanac) | gathered)
    # Locales use narrow spaces, which cost a small model several tokens each.
    return "\n".join(" ".join(line.split()) for line in lines if line.strip()), facts


def _find(module: str, inquiry: Inquiry) -> Finding:
    try:
        finding: Finding = import_module(module).find(inquiry)
    except SourceFailed as failure:
        return Finding(failures={"": str(failure)})
    return finding


def _facts_before(log: Log, moment: datetime) -> list[Facts]:
    rows = log.query(
        "SELECT facts FROM contexts WHERE time < ? ORDER BY time DESC LIMIT ?", moment, _LOOK_BACK
    )
    return [Facts.read(row["facts"]) for row in rows]
