import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: seeing")

with app.setup:
    import marimo as mo

    from engine.workbench import charts, labelling, page
    from engine.workbench.accuracy import accuracy
    from engine.workbench.labeller import Labeller
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.cell
def _():
    folder = page.diary_folder()
    view(
        "heading",
        "Seeing",
        "See what the detector finds, and teach it your own camera. Nothing leaves this computer.",
    )
    return (folder,)


@app.cell
def _(folder):
    camera = page.camera_picker(folder)
    line(*page.if_several(camera))
    return (camera,)


@app.cell
def _(folder):
    labeller = Labeller(folder)  # made once, so that undoing outlasts a change of page
    selection = page.choice(labelling.SELECTIONS, "Show")
    number = mo.ui.number(1, 999, 1, 1, label="page", debounce=True)
    line(selection, number)
    return labeller, number, selection


@app.cell
def _(camera, folder, labeller, number, selection):
    with in_place():
        labeller.offer(labelling.slides(folder, selection.value, int(number.value or 1), camera.value))
    labeller
    return


@app.cell
def _():
    measure = mo.ui.run_button(label="Measure it")
    _how = "It is tried on lessons that it was not shown. The first time takes a few seconds a lesson."
    mo.vstack([view("section", "How good is it?", _how), line(measure)])
    return (measure,)


@app.cell
def _(camera, folder, labeller, measure):
    mo.stop(not measure.value)
    with in_place(), mo.status.spinner("Studying the lessons…"):
        _found = accuracy(folder, camera.value)
        _pieces = [view("tiles", _found.figures)]
        _pieces += [
            charts.learning(_found.curve) if len(_found.curve) else notice("Give a few more lessons.")
        ]
        if _found.wanted:
            labeller.offer(_found.wanted)
            _pieces += [notice("The frames above are now those that it would most like labelled.")]
    mo.vstack(_pieces)
    return


if __name__ == "__main__":
    app.run()
