import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: overview")

with app.setup:
    import marimo as mo

    from engine.workbench import charts, figures, moments, page
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.function
def side_by_side(*pairs):
    """Each pair is a chart's function and its table. One with nothing to show is left out."""
    drawn = [mo.as_html(chart(table)) for chart, table in pairs if not table.is_empty()]
    return view("charts", [each.text for each in drawn])


@app.cell
def _():
    folder = page.diary_folder()
    view("heading", "Overview", "What the camera saw, how the writer felt about it, and what it all cost.")
    return (folder,)


@app.cell
def _(folder):
    branch = page.branch_picker(folder)
    period = mo.ui.dropdown(moments.PERIODS, value="30 days", label="for the", allow_select_none=False)
    kept = {}
    return branch, kept, period


@app.cell
def _(branch, folder, kept):
    with in_place():
        until = page.day_picker(*figures.days_charted(folder, branch.value), kept, "up to")
    return (until,)


@app.cell
def _(folder):
    camera = page.camera_picker(folder, offers_all=True)
    return (camera,)


@app.cell
def _(branch, camera, period, until):
    line(branch, *page.if_several(camera), period, until)
    return


@app.cell
def _(branch, camera, folder, period, until):
    with in_place():
        tables = figures.overview(folder, branch.value, page.day_of(until), period.value, camera.value)
    _none = "No entry was written in this period. Any failures are below. To tell footage: watchbook replay FOOTAGE"
    mo.vstack([view("tiles", tables.headline), *[notice(_none)] * (tables.headline["entries"] == "0")])
    return (tables,)


@app.cell
def _(tables):
    mo.vstack(
        [
            view("section", "What it saw"),
            side_by_side((charts.activity, tables.activity)),
            side_by_side((charts.sightings, tables.sightings), (charts.boredom, tables.boredom)),
        ]
    )
    return


@app.cell
def _(tables):
    mo.vstack(
        [
            view("section", "How it wrote"),
            side_by_side((charts.moods, tables.moods), (charts.repetition, tables.repetition)),
        ]
    )
    return


@app.cell
def _(tables):
    mo.vstack(
        [
            view(
                "section",
                "What it took",
                f"Calls made from {tables.working_days}, on every branch and in experiments.",
            ),
            side_by_side((charts.spend, tables.spend), (charts.latency, tables.latency)),
            side_by_side((charts.failures, tables.failures)),
            view("reasons", tables.reasons.head(10).rows()),
        ]
    )
    return


if __name__ == "__main__":
    app.run()
