import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: replay")

with app.setup:
    from datetime import timedelta

    import marimo as mo

    from engine.workbench import judging, moments, page, picking, travel, variants
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.cell
def _():
    folder = page.diary_folder()
    get_forked, set_forked = mo.state(None)
    get_done, set_done = mo.state("")
    get_paired, set_paired = mo.state(False)
    drafts = variants.Drafts()
    view(
        "heading",
        "Replay",
        "Go to any moment, fork there, and have the days that followed told again. The live branch is not touched.",
    )
    return drafts, folder, get_done, get_forked, get_paired, set_done, set_forked, set_paired


@app.cell
def _(folder):
    # The place is held apart from its controls, which are made again for a new fork or another branch.
    with in_place():
        get_branch, set_branch = mo.state(moments.branches(folder)[0])
        _first, _last = moments.days_told(folder)
    get_day, set_day = mo.state(max(_first, _last - timedelta(1)))
    hour = mo.ui.slider(0, 24, 1, 12 if _first < _last else 0, label="Hour", show_value=True, debounce=True)
    return get_branch, get_day, hour, set_branch, set_day


@app.cell
def _(folder, get_branch, get_forked, set_branch):
    get_forked()
    with in_place():
        _names = list(dict.fromkeys([*moments.branches(folder), get_branch()]))
    branch = mo.ui.dropdown(
        _names, get_branch(), label="Branch", allow_select_none=False, on_change=set_branch
    )
    return (branch,)


@app.cell
def _(branch):
    mo.vstack([view("section", "Travel"), branch])
    return


@app.cell
def _(folder, get_branch):
    with in_place():
        first, last = moments.days_told(folder, get_branch())
    return first, last


@app.cell
def _(first, get_day, last, set_day):
    calendar = mo.ui.date(
        min(first, get_day()), max(last, get_day()), get_day(), label="Day", on_change=set_day
    )
    return (calendar,)


@app.cell
def _(first, get_day, last, set_day):
    timeline = mo.ui.slider(
        start=0,
        stop=max(1, (last - first).days),
        value=(min(max(get_day(), first), last) - first).days,
        full_width=True,
        debounce=True,
        on_change=lambda days: set_day(min(last, first + timedelta(days))),
    )
    return (timeline,)


@app.cell
def _(calendar, hour, timeline):
    mo.vstack([line(calendar, hour), timeline])
    return


@app.cell
def _(first, folder, get_branch, get_day, hour, last):
    with in_place():
        now = travel.snapshot(folder, get_branch(), page.day_within(get_day(), first, last), hour.value)
    view("snapshot", now)
    return (now,)


@app.cell
def _(drafts, folder, get_branch):
    with in_place():
        start = variants.starting_values(folder, "fork", get_branch())
    form = page.form_for(drafts.over(start, "fork", ""))
    _how = "A fork has the same frames and weather, and its own memory. It may describe the frames afresh."
    mo.vstack([view("section", "Fork here", _how), page.form_layout(form)])
    return form, start


@app.cell
def _(folder, get_done):
    get_done()
    with in_place():
        name = mo.ui.text(travel.free_name(folder), label="Call it")
    return (name,)


@app.cell
def _():
    days = mo.ui.number(1, 366, 1, 2, label="Days to rewrite", debounce=True)
    return (days,)


@app.cell
def _(drafts, form, start):
    drafts.keep("fork", {"": form.value}, start)
    return


@app.cell
def _(days, name, start):
    start
    line(name, days)
    return


@app.cell
def _(days, folder, form, get_branch, name, now):
    fork = travel.Fork(
        get_branch(), now.at, days.value or 1, variants.Variant(name.value.strip(), form.value)
    )
    with in_place():
        _cost = fork.quote(folder)
    run = mo.ui.run_button(label="Fork and rewrite", kind="success")
    line(run, view("aside", _cost))
    return fork, run


@app.cell
def _(folder, fork, run, set_done, set_forked):
    mo.stop(not run.value)
    with in_place():
        try:
            set_done(fork.run(folder, lambda note: mo.output.replace(notice(note))))
        finally:
            set_forked(fork)  # one that failed part of the way is a branch too
    mo.output.clear()
    return


@app.cell
def _(get_done):
    mo.stop(not get_done())
    notice(get_done(), "done")
    return


@app.cell
def _(get_paired, set_paired, way):
    # Once made, the pairs stay, so that picks outlast a look at another way.
    if way.value != "read" and not get_paired():
        set_paired(True)
    return


@app.cell
def _():
    _ways = {"Side by side": "read", "Pick blind": "pick", "Ask a judge": "judge"}
    way = mo.ui.radio(_ways, value="Side by side", inline=True)
    most = mo.ui.number(1, 100, 1, 12, label="at most this many pairs", debounce=True)
    mo.vstack([view("section", "Compare", "To pick blind, choose that before you fork."), way])
    return most, way


@app.cell
def _(folder, get_forked):
    with in_place():
        _names = moments.branches(folder)
    mo.stop(len(_names) < 2, notice("Once there is a fork, it is compared with its parent here."))
    _forked = [get_forked().parent, get_forked().variant.name] if get_forked() else []
    _one, _other = _forked if _forked and set(_forked) <= set(_names) else (_names[0], _names[-1])
    one = mo.ui.dropdown(_names, value=_one, label="Set", allow_select_none=False)
    other = mo.ui.dropdown(_names, value=_other, label="against", allow_select_none=False)
    return one, other


@app.cell
def _(folder, one, other):
    with in_place():
        _first, _last = moments.days_told(folder, one.value)
        _day = travel.parting_day(folder, other.value, travel.parting_day(folder, one.value, _last))
    since = mo.ui.date(min(_first, _day), max(_last, _day), _day, label="from")
    return (since,)


@app.cell
def _(most, one, other, since, way):
    line(one, other, since, view("aside", "for a week") if way.value == "read" else most)
    return


@app.cell
def _(folder, one, other, since, way):
    mo.stop(way.value != "read")
    with in_place():
        comparison = travel.compare(folder, one.value, other.value, page.day_of(since))
    _days = {f"{_day.date:%a} {_day.date.day} {_day.date:%b}": _day for _day in comparison.days}
    day = mo.ui.radio(_days, value=next(iter(_days)), inline=True, label="**Day**")
    mo.vstack(
        [
            view("scorecard", comparison.scorecards, "Over the days that both told"),
            view("contrast", comparison.contrast),
            day,
        ]
    )
    return comparison, day


@app.cell
def _(comparison, day):
    view("day", day.value, comparison.zone)
    return


@app.cell
def _(folder, get_paired, most, one, other, since):
    mo.stop(not get_paired())
    with in_place():
        pairing = picking.pairing_from(folder, one.value, other.value, page.day_of(since), most.value or 1)
        trial = picking.blind_trial(folder, pairing)
    picks = page.ballots(trial)
    return pairing, picks, trial


@app.cell
def _(pairing, way):
    mo.stop(way.value == "read")
    view("aside", pairing.scope)
    return


@app.cell
def _(picks, trial, way):
    mo.stop(way.value != "pick")
    page.results(trial, picks, blind=True)
    return


@app.cell
def _(picks, trial, way):
    mo.stop(way.value != "pick")
    page.findings(trial, picks.value, blind=True)
    return


@app.cell
def _():
    judge = mo.ui.text(label="Judge", placeholder="the writer")
    return (judge,)


@app.cell
def _(judge, pairing, way):
    mo.stop(way.value != "judge")
    _how = f"It goes by judge.j2, in both orders. As a control, {pairing.first} is set against itself."
    line(judge, view("aside", _how))
    return


@app.cell
def _(folder, judge, pairing, way):
    mo.stop(way.value != "judge")
    with in_place():
        _cost = judging.judging_quote(folder, pairing, judge.value)
    rank = mo.ui.run_button(label="Judge the pairs", kind="success")
    line(rank, view("aside", _cost))
    return (rank,)


@app.cell
def _(folder, judge, pairing, rank):
    mo.stop(not rank.value)
    with in_place(), mo.status.progress_bar(total=2 * len(pairing.numbers), remove_on_exit=True) as _bar:
        _found = judging.judge_branches(folder, pairing, judge.value, _bar.update)
    view("judgement", _found)
    return


if __name__ == "__main__":
    app.run()
