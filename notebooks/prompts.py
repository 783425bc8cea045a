import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: prompts")

with app.setup:
    import marimo as mo

    from engine.workbench import adopting, moments, page, previews, trials, variants
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.cell
def _():
    folder = page.diary_folder()
    get_adopted, set_adopted = mo.state("")
    get_restored, set_restored = mo.state("")
    get_trial, set_trial = mo.state(None)
    drafts = variants.Drafts()
    view(
        "heading",
        "Prompts",
        "Try other prompts and models on your own recorded days. The journal does not change until you adopt one.",
    )
    return drafts, folder, get_adopted, get_restored, get_trial, set_adopted, set_restored, set_trial


@app.cell
def _(folder):
    with in_place():
        browse = page.browser(*moments.days_told(folder))
    also = mo.ui.text(label="and entries", placeholder="12, 40")
    step = mo.ui.radio(trials.STEPS, value="Writing", inline=True, label="Step")
    blind = page.blind_switch()
    every = mo.ui.checkbox(label="Tick all")
    _how = "Three are enough to edit by. Telling a real difference from luck takes a dozen or more."
    mo.vstack([view("section", "Pick moments", _how), line(browse["days"], browse["until"], every, also)])
    return also, blind, browse, every, step


@app.cell
def _(browse, every, folder):
    with in_place():
        offers = moments.offered_moments(folder, page.day_of(browse["until"]), browse["days"].value)
    boxes = page.tick_boxes(offers, every.value)
    page.gallery(offers, boxes)
    return boxes, offers


@app.cell
def _(also, boxes, folder, offers):
    with in_place():
        chosen = moments.load_moments(folder, [*page.ticked(offers, boxes), *moments.numbers_in(also.value)])
    return (chosen,)


@app.cell
def _(step):
    _how = "Each variant starts as today's files. B and C take part once you change them."
    mo.vstack([view("section", "Edit", _how), step])
    return


@app.cell
def _(folder, get_adopted, get_restored):
    get_adopted(), get_restored()  # each changes the files, and so what the editors start from
    with in_place():
        saved = variants.saved_values(folder)
    return (saved,)


@app.cell
def _(drafts, saved, step):
    start = {_key: saved[_key] for _key in variants.KNOBS[step.value]}
    forms = mo.ui.dictionary({_name: page.form_for(drafts.over(start, step.value, _name)) for _name in "ABC"})
    mo.ui.tabs({f"**Variant {_name}**": page.form_layout(_form) for _name, _form in forms.items()})
    return forms, start


@app.cell
def _(drafts, forms, start, step):
    drafts.keep(step.value, forms.value, start)
    tried = variants.variants_in(forms.value, start)
    return (tried,)


@app.cell
def _(chosen):
    shown = page.choice({_moment.label: _moment for _moment in chosen}, "Entry", -1)
    mo.vstack([view("section", "The exact prompt"), shown])
    return (shown,)


@app.cell
def _(folder, shown, step, tried):
    with in_place():
        _tabs = {
            f"Variant {_variant.name}" if _variant else "As it was sent": view(
                "prompt", previews.preview(folder, step.value, shown.value, _variant)
            )
            for _variant in [*tried, None]
        }
    previewed = True
    mo.vstack([view("strip", shown.value.shots), mo.ui.tabs(_tabs, value=f"Variant {tried[-1].name}")])
    return (previewed,)


@app.cell
def _(chosen, folder, get_trial, previewed, step, tried):
    get_trial(), previewed  # a trial makes its replies free, and a broken template is reported only once
    with in_place():
        _cost = trials.quote(folder, step.value, chosen, tried)
        _cautions = map(notice, trials.cautions(folder, chosen, tried) if step.value == "write" else [])
    run = mo.ui.run_button(label="Run the variants", kind="success")
    mo.vstack([view("section", "Compare"), *_cautions, line(run, view("aside", _cost))])
    return (run,)


@app.cell
def _(blind):
    blind
    return


@app.cell
def _(chosen, folder, run, set_trial, step, tried):
    mo.stop(not run.value)
    with in_place(), mo.status.progress_bar(total=len(chosen) * len(tried), remove_on_exit=True) as _bar:
        set_trial(trials.run_trial(folder, step.value, chosen, tried, _bar.update))
    return


@app.cell
def _(get_trial):
    trial = get_trial()
    picks = page.ballots(trial)
    return picks, trial


@app.cell
def _(blind, picks, trial):
    mo.stop(trial is None)
    page.results(trial, picks, blind.value)
    return


@app.cell
def _(blind, picks, trial):
    mo.stop(trial is None)
    page.findings(trial, picks.value, blind.value)
    return


@app.cell
def _(picks, trial, tried):
    winner = page.winner_picker(tried, trial, picks.value)
    adopt = mo.ui.run_button(label="Adopt for the engine", kind="warn")
    return adopt, winner


@app.cell
def _(adopt, folder, previewed, saved, trial, winner):
    previewed
    _how = "This is what would change in the diary's files. Past entries stay as they are."
    page.adoption(folder, winner, adopt, trial, _how, saved)
    return


@app.cell
def _(adopt, folder, saved, set_adopted, winner):
    mo.stop(not adopt.value)
    with in_place():
        set_adopted(adopting.adopt(folder, winner.value, saved))
    return


@app.cell
def _(get_adopted):
    mo.stop(not get_adopted())
    notice(get_adopted(), "done")
    return


@app.cell
def _(folder, get_adopted, get_restored):
    get_adopted()
    with in_place():
        _versions = {_each.label: _each for _each in adopting.history(folder)}
    version = mo.ui.dropdown(_versions, label="Version")
    restore = mo.ui.run_button(label="Go back to this version")
    _done = [notice(get_restored(), "done")] if get_restored() else []
    mo.vstack([view("section", "History", "Every version of the prompts is in the log."), version, *_done])
    return restore, version


@app.cell
def _(folder, version):
    mo.stop(version.value is None)
    with in_place():
        before = variants.saved_values(folder)
        undone = adopting.would_change(folder, version.value)
    return before, undone


@app.cell
def _(restore, undone):
    mo.vstack([view("differences", undone, "This is the version that the engine uses."), restore])
    return


@app.cell
def _(before, folder, restore, set_adopted, set_restored, version):
    mo.stop(not restore.value)
    with in_place():
        set_restored(adopting.adopt(folder, version.value, before))
    set_adopted("")
    return


if __name__ == "__main__":
    app.run()
