import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: memory")

with app.setup:
    import marimo as mo

    from engine.workbench import moments, page, searching
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.cell
def _():
    folder = page.diary_folder()
    view(
        "heading", "Memory", "Ask what the writer would ask, and see what each kind of search finds, and why."
    )
    return (folder,)


@app.cell
def _(folder):
    branch = page.branch_picker(folder)
    kept = {}
    return branch, kept


@app.cell
def _(branch, folder, kept):
    with in_place():
        until = page.day_picker(*moments.days_told(folder, branch.value), kept, "as it stood on")
    return (until,)


@app.cell
def _(branch, until):
    line(branch, until)
    return


@app.cell
def _(folder):
    with in_place():
        _cost = searching.search_cost(folder)
    query = mo.ui.text(placeholder="a fox by the fence last week", full_width=True)
    run = mo.ui.run_button(label="Search", kind="success")
    mo.vstack([view("section", "Search", _cost), mo.hstack([query, run], widths=[8, 1], align="end")])
    return query, run


@app.cell
def _(branch, folder, query, run, until):
    mo.stop(not (run.value or query.value.strip()))  # the box sends its words on Enter
    with in_place(), mo.status.spinner("Searching…"):
        _found = searching.search(folder, branch.value, page.day_of(until), query.value)
    view("search", _found)
    return


@app.cell
def _():
    period = mo.ui.dropdown(moments.PERIODS, value="30 days", label="In the last", allow_select_none=False)
    _how = "Things that come back, gathered from descriptions and never from the writer's prose."
    mo.vstack([view("section", "Threads", _how), period])
    return (period,)


@app.cell
def _(branch, folder, period, until):
    with in_place():
        _threads = searching.recent_threads(folder, branch.value, page.day_of(until), period.value)
    mo.stop(not _threads, notice("Nothing came back in this period. Try a longer one."))
    thread = page.choice(_threads, "Thread")
    thread
    return (thread,)


@app.cell
def _(branch, folder, thread):
    with in_place():
        _cards = searching.thread_cards(folder, branch.value, thread.value)
    view("mentions", _cards)
    return


if __name__ == "__main__":
    app.run()
