from datetime import UTC, datetime, timedelta

import pytest

from engine.context.schedule import next_due
from engine.pipeline.live.cycle import run_cycle
from tests.support.lab import TELLING, draw_still
from tests.support.metering import meter

LIMIT = 200_000


@pytest.fixture
def groq(lab, server):
    """Its free tier, which refuses a model's calls beyond the day's tokens."""
    (lab.folder / ".env").write_text("GROQ_API_KEY=a-test-key")
    lab.configure(
        models={"vision": "groq:eyes", "checker": "off"},
        providers={"groq": {"base_url": server.url.replace("/v1", "/openai/v1")}},
        schedule={"every_minutes": 120},
        place={"timezone": "UTC"},
    )
    return meter(server, image_tokens=2048, limit=LIMIT)


def film(lab, hours, count=12, day=14):
    for hour in hours:
        for minute in range(count):
            lab.still(f"2025-06-{day}T{hour:02}:{minute + 1:02}")


def frames_told(lab):
    return [len(entry["frames"]) for entry in lab.payloads("entry.written")]


@pytest.mark.parametrize("writer", ["lab:pen", "groq:eyes"])
def test_a_busy_day_is_told_to_its_end_within_the_allowance(lab, groq, writer):
    lab.configure(models={"writer": writer})
    film(lab, range(0, 24, 2))
    dry_run = lab.replay("--dry-run").stdout
    assert "it is paced" in dry_run and "entries wait" not in dry_run
    assert "groq:eyes is allowed 200,000 tokens a day" in lab.replay().stderr
    told = frames_told(lab)
    assert len(told) == 12 and max(told) - min(told) <= 2
    assert 0.85 * LIMIT < groq["eyes"] < 0.95 * LIMIT
    assert not lab.payloads("step.failed")


def test_a_day_that_fits_loses_no_frame_and_each_day_has_its_own_allowance(lab, groq):
    film(lab, (0, 2, 4, 6, 8, 10))
    film(lab, range(12, 24, 2), count=1)
    film(lab, (0, 2, 4, 6), day=15)
    paced = lab.replay("--dry-run").stdout
    lab.configure(providers={"groq": {"daily_tokens": 0}})
    unlimited = lab.replay("--dry-run").stdout
    assert paced.splitlines()[:3] == unlimited.splitlines()[:3]
    assert "or 2 days' allowance" in paced and "allow" not in unlimited


def test_the_timer_keeps_tokens_for_the_hours_to_come(yard, groq):
    lab = yard.lab
    lab.footage.mkdir()
    lab.configure(schedule={"every_minutes": 240}, providers={"groq": {"daily_tokens": 50_000}})
    yard.now = datetime(2025, 6, 2, 0, 1, tzinfo=UTC)
    yard.step()
    for _ in range(5):
        diary = yard.engine.diary
        moments = [yard.now + timedelta(minutes=minute + 1) for minute in range(12)]
        files = [draw_still(lab.footage / f"IMG_{at:%Y%m%d_%H%M%S}.jpg", at) for at in moments]
        yard.now = next_due(diary)
        with lab.asking(*TELLING):
            run_cycle(diary, files, lambda: {"main": yard.grab()}, "timer")
    assert frames_told(lab) == [1, 3, 3, 3, 3, 3]
    assert 50_000 - groq["eyes"] > 3 * 2200  # for the slot at midnight


def test_status_gives_the_days_tokens_and_says_what_the_limit_does(lab, groq):
    lab.configure(models={"writer": "groq:pen"}, schedule={"every_minutes": 5})
    lab.tell("2025-06-14T09:00")
    status = lab.run("status").stdout
    assert f"{groq['eyes']:,} of 200,000 for groq:eyes" in status
    assert "each gets about 1 of its 12 frames" in status
    assert "groq:pen is allowed 200,000 tokens a day. That is enough for about" in status
    assert "`daily_tokens = 0` under [providers.groq]" in status
