"""Measures what visits add to the log's work, for a hen that sits through N stills and through ten times as many.

python benchmarks/visits.py [N]

The baseline is the same events with nobody in them. Times are CPU time.

With N = 150, on a heavily loaded machine with two cores, so that the ratios are surer than the times:

    For each still   Nobody there   A hen in 150   In 1,500   Ratio
    Recording        2.00 ms        4.56 ms        5.50 ms    1.20
    Rebuilding       0.91 ms        2.77 ms        2.76 ms    1.00
"""

import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from events.event import NewEvent
from events.log import Log
from events.payloads.detections import Detection, FrameSeen
from events.payloads.footage import FootageScanned, FrameCaptured
from events.visits import visits_between

DAWN = datetime(2025, 6, 1, 5, tzinfo=UTC)


def record(log: Log, count: int, *, occupied: bool) -> None:
    image = log.media.put(b"a picture")
    with log.transaction():
        for number in range(count):
            when = DAWN + timedelta(seconds=5 * number)
            still = FootageScanned(fingerprint=str(number), path="", time_source="name", duration=0)
            footage = log.append(NewEvent(still, when)).position
            captured = FrameCaptured(image=image, width=16, height=9, role="establishing", footage=footage)
            frame = log.append(NewEvent(captured, when)).position
            odds = {1: 0.85 + number % 10 / 100}
            hen = Detection(kind="hen", box=(0.4, 0.4, 0.6, 0.7), score=0.9, by="taught", odds=odds)
            log.append(NewEvent(FrameSeen(frame=frame, detector="local", detections=[hen] * occupied), when))


def milliseconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def measure(count: int, *, occupied: bool) -> list[float]:
    with tempfile.TemporaryDirectory() as folder, Log(Path(folder)) as log:
        jobs = (lambda: record(log, count, occupied=occupied), log.rebuild, lambda: visits_between(log))
        costs = [milliseconds(job) / count for job in jobs]
        assert len(visits_between(log)) == occupied
        return costs


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 300
    empty, few, many = (
        measure(n, occupied=hen) for n, hen in ((count, False), (count, True), (10 * count, True))
    )
    print(
        f"| For each still | Nobody there | A hen in {count:,} | In {10 * count:,} | Ratio |\n|---|---|---|---|---|"
    )
    for job, *costs in zip(("Recording", "Rebuilding", "Reading"), empty, few, many, strict=True):
        print(f"| {job} | {' | '.join(f'{cost:.2f} ms' for cost in costs)} | {costs[2] / costs[1]:.2f} |")


if __name__ == "__main__":
    main()
