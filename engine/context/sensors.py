"""What the house's sensors said at a moment, as the watch recorded it then."""

from datetime import timedelta

from engine.context.provider import Finding, Inquiry
from events.payloads.home_assistant import SensorsRead

HOLDS_FOR = timedelta(minutes=20)


def find(inquiry: Inquiry) -> Finding:
    log, moment = inquiry.diary.log, inquiry.moment
    sql = "SELECT id FROM sensor_readings WHERE time <= ? AND time > ? ORDER BY time DESC, id DESC LIMIT 1"
    row = log.one(sql, moment, moment - HOLDS_FOR)
    chosen = {each.label for each in inquiry.diary.settings.home_assistant.topics}
    values = log.get(row["id"], SensorsRead).payload.values if row else []
    found = {each.label: each.value for each in values if each.label in chosen}
    lines = [f'Sensor, not seen: {label} reads "{value}".' for label, value in found.items()]
    return Finding(found or None, lines)
