"""The workbench's charts."""

from typing import Any

import altair as alt
import polars as pl

from engine.workbench.footage import Scored

ACCENT = "#b4532a"
_PALETTE = [ACCENT, "#3d7ea6", "#d9a441", "#5b9a68", "#8e6bb3", "#4f5560", "#d47fa6", "#62b6b0", "#a0a0a0"]
_BANDS = alt.Scale(domain=["novel", "mixed", "familiar"], range=[ACCENT, "#d9a441", "#9db4c0"])
_ROLES = alt.Scale(
    domain=["peak", "before", "end", "establishing"], range=[ACCENT, "#3d7ea6", "#5b9a68", "#4f5560"]
)
_BELOW = alt.Legend(orient="bottom", title=None, columns=3, labelLimit=90)


def _day() -> alt.X:
    # Days are local dates, which Vega reads as UTC midnights.
    axis = alt.Axis(
        labelExpr="utcFormat(datum.value, '%-d %b')",
        labelAngle=0,
        labelOverlap=True,
        labelSeparation=8,
        ticks=False,
        labelPadding=6,
    )
    return alt.X("utcyearmonthdate(day):O", title=None, axis=axis)


def _colour(field: str) -> alt.Color:
    return alt.Color(f"{field}:N", scale=alt.Scale(range=_PALETTE), legend=_BELOW)


def _finished(chart: Any, title: str, subtitle: str, height: int = 190) -> Any:
    heading = alt.Title(
        title, subtitle=subtitle, anchor="start", fontSize=15, subtitleColor="gray", offset=10
    )
    chart = chart.properties(
        title=heading, width="container", height=height, usermeta={"embedOptions": {"actions": False}}
    )
    return chart.configure_view(stroke=None).configure_axis(
        gridOpacity=0.4, domain=False, titleFontWeight="normal"
    )


def _data(table: pl.DataFrame) -> alt.Chart:
    """Inline, as each table is already a small summary."""
    return alt.Chart(alt.InlineData(values=table.with_columns(pl.col(pl.Date).cast(pl.String)).to_dicts()))


def change_over_time(scored: Scored) -> Any:
    change = {float(score.time): float(score.change) for score in scored.scores}
    x = alt.X("time:Q", title="seconds", scale=alt.Scale(domain=[0, scored.duration], nice=False))
    y = alt.Y("change:Q", title="share of the frame", axis=alt.Axis(format="%"), scale=alt.Scale(type="sqrt"))
    regions = pl.DataFrame([{"time": region.start, "end": region.end} for region in scored.regions])
    picks = pl.DataFrame([{"time": p.time, "change": change[p.time], "role": p.role} for p in scored.picks])
    layers = alt.layer(
        _data(regions).mark_rect(color="#d9a441", opacity=0.18).encode(x, x2="end:Q"),
        _data(pl.DataFrame({"time": list(change), "change": list(change.values())}))
        .mark_area(color=ACCENT, opacity=0.3, line={"color": ACCENT, "strokeWidth": 1})
        .encode(x, y),
        _data(pl.DataFrame({"change": [scored.least]})).mark_rule(color="gray", strokeDash=[4, 4]).encode(y),
        _data(picks)
        .mark_circle(size=90, opacity=1)
        .encode(x, y, alt.Color("role:N", scale=_ROLES, legend=_BELOW), tooltip=["role:N", "time:Q"]),
    )
    return _finished(
        layers, "Change", "Regions are shaded. The dashed line is the least size that counts.", 220
    )


def activity(table: pl.DataFrame) -> Any:
    shade = alt.Color(
        "peaks:Q", scale=alt.Scale(range=["#f6ead9", ACCENT], domainMin=0), legend=alt.Legend(title=None)
    )
    chart = (
        _data(table)
        .mark_rect()
        .encode(
            _day(),
            alt.Y("hour:O", axis=alt.Axis(labelOverlap=True)),
            shade,
            tooltip=["day:N", "hour:O", "peaks:Q"],
        )
    )
    return _finished(chart, "Activity", "Peak frames, by hour and day", 260)


def sightings(table: pl.DataFrame) -> Any:
    chart = _data(table).mark_circle(opacity=0.85)
    size = alt.Size("sightings:Q", legend=None, scale=alt.Scale(range=[0, 220]))
    chart = chart.encode(
        _day(),
        alt.Y("subject:N", title=None),
        size,
        _colour("subject").legend(None),
        tooltip=["day:N", "sightings:Q"],
    )
    return _finished(
        chart, "Sightings", "Sure sightings of each subject", 40 * table["subject"].n_unique() + 50
    )


def moods(table: pl.DataFrame) -> Any:
    return _finished(_stacked(table, "entries", _colour("mood"), "mood"), "Moods", "The commonest, by day")


def boredom(table: pl.DataFrame) -> Any:
    colour = alt.Color("band:N", scale=_BANDS, legend=_BELOW)
    return _finished(
        _stacked(table, "frames", colour, "band"), "Boredom", "How familiar each day's frames were"
    )


def repetition(table: pl.DataFrame) -> Any:
    y = alt.Y("share:Q", title=None, axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1]))
    chart = (
        _data(table)
        .mark_line(point={"size": 14})
        .encode(_day(), y, _colour("measure"), tooltip=["day:N", "measure:N", "share:Q"])
    )
    return _finished(chart, "Repetition", "Over a dozen entries. Lower is fresher.")


def spend(table: pl.DataFrame) -> Any:
    chart = _stacked(table, "dollars", _colour("purpose"), "purpose")
    return _finished(chart, "Spend", "By day, without calls of unknown price")


def latency(table: pl.DataFrame) -> Any:
    base = _data(table).encode(
        alt.Y("step:N", title=None), tooltip=["step:N", "calls:Q", "median:Q", "slow:Q"]
    )
    spread = base.mark_rule(color=ACCENT, opacity=0.35, strokeWidth=6).encode(
        alt.X("median:Q", title="seconds"), x2="slow:Q"
    )
    median = base.mark_circle(color=ACCENT, size=110, opacity=1).encode(x="median:Q")
    return _finished(spread + median, "Latency", "From the median call to the 95th percentile")


def failures(table: pl.DataFrame) -> Any:
    return _finished(_stacked(table, "failures", _colour("step"), "step"), "Failures", "By day and step")


def _stacked(table: pl.DataFrame, measure: str, colour: alt.Color, group: str) -> Any:
    counted = table[measure].dtype.is_integer()
    y = alt.Y(f"{measure}:Q", axis=alt.Axis(format="d", tickMinStep=1) if counted else alt.Axis())
    return _data(table).mark_bar().encode(_day(), y, colour, tooltip=["day:N", f"{group}:N", f"{measure}:Q"])


def learning(table: pl.DataFrame) -> Any:
    chart = _data(table).mark_line(point=True)
    chart = chart.encode(
        alt.X("lessons:Q", axis=alt.Axis(tickMinStep=1)),
        alt.Y("share:Q", title="right", axis=alt.Axis(format="%"), scale=alt.Scale(domain=[0, 1])),
        _colour("measure").legend(orient="bottom", title=None, columns=3, labelLimit=300),
        tooltip=["measure:N", "lessons:Q", alt.Tooltip("share:Q", format=".0%"), "tried:Q"],
    )
    return _finished(
        chart, "Accuracy against lessons", "Each point is tried on lessons that were held back", 240
    )
