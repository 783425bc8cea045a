import subprocess
import sys
from datetime import date

import polars as pl
import pytest

from engine.workbench.figures import overview


def nonzero(table):
    return table.filter(pl.col(table.columns[-1]) > 0).rows()


def test_the_log_is_summed_by_local_day(coop, server):
    lab, day = coop.lab, date(2025, 6, 15)
    lab.configure(providers={"lab": {"prices": {"pen": {"input": 100, "output": 100}}}})
    coop.cycle("2025-06-01T09:00", "A brown hen pecks.", sure=["Rusty"])
    lab.edit_prompt("summary.j2", "Summarise this entry: {{ entry.text }}")
    server.queue("summary", "", "")
    coop.cycle(
        "2025-06-15T00:30", "A black hen with a red comb drinks.", sure=["Ink"]
    )  # still the 14th in UTC
    coop.cycle("2025-06-15T09:00", "A brown hen preens.", sure=["Rusty"])
    tables = overview(lab.folder, "main", day, 7)
    assert nonzero(tables.sightings) == [(day, "Ink", 1), (day, "Rusty", 1)] and len(tables.sightings) == 14
    assert nonzero(tables.moods) == [(day, "calm", 2)] and tables.headline["entries"] == "2"
    peaks = [e for e in lab.events("frame.captured")[1:] if e["payload"]["role"] == "peak"]
    assert tables.activity["peaks"].sum() == len(peaks) > 0 and len(tables.activity) == 7 * 24
    assert {hour for _, hour, _ in nonzero(tables.activity)} <= {0, 9}
    assert set(tables.repetition["day"]) == {day}
    # The calls were made today, about footage from last summer.
    pens = [call for call in server.calls if call.model == "pen"]
    assert tables.spend["dollars"].sum() == pytest.approx(0.012 * len(pens))
    assert tables.headline["calls of unknown price"] == str(len(server.calls) - len(pens))
    assert "spent, at least" in tables.headline
    assert tables.latency["calls"].sum() == len(server.calls)
    assert tables.reasons.select("step", "times").rows() == [("summary", 1)]
    assert overview(lab.folder, "main", date(2025, 6, 7), 7).headline["model calls"] == "0"


def test_no_command_imports_the_notebooks_libraries():
    script = """
import importlib, pkgutil, sys, engine.cli
for module in pkgutil.iter_modules(engine.cli.__path__, "engine.cli."):
    importlib.import_module(module.name)
print(*{"polars", "altair", "anywidget", "marimo"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
