import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: vision")

with app.setup:
    import marimo as mo

    from engine.workbench import adopting, moments, page, variants, vision
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.cell
def _():
    folder = page.diary_folder()
    get_adopted, set_adopted = mo.state("")
    get_trial, set_trial = mo.state(None)
    drafts = variants.Drafts()
    view(
        "heading",
        "Vision",
        "Descriptions are the only evidence that an entry has. Try frames by prompts by models, and keep the best.",
    )
    return drafts, folder, get_adopted, get_trial, set_adopted, set_trial


@app.cell
def _(folder):
    camera = page.camera_picker(folder, offers_all=True)
    return (camera,)


@app.cell
def _(folder):
    with in_place():
        browse = page.browser(*vision.days_seen(folder))
    also = mo.ui.text(label="and frames", placeholder="120, 415")
    blind = page.blind_switch()
    every = mo.ui.checkbox(label="Tick all")
    return also, blind, browse, every


@app.cell
def _(also, browse, camera, every):
    _how = "Under each is its boredom score: how alike it is to recent frames from the same time of day."
    _controls = line(*page.if_several(camera), browse["days"], browse["until"], every, also)
    mo.vstack([view("section", "Pick frames", _how), _controls])
    return


@app.cell
def _(browse, camera, every, folder):
    with in_place():
        offers = vision.offered_frames(
            folder, page.day_of(browse["until"]), browse["days"].value, camera.value
        )
    boxes = page.tick_boxes(offers, every.value)
    page.gallery(offers, boxes)
    return boxes, offers


@app.cell
def _(also, boxes, folder, offers):
    with in_place():
        chosen = vision.load_frames(folder, [*page.ticked(offers, boxes), *moments.numbers_in(also.value)])
    return (chosen,)


@app.cell
def _(folder, get_adopted):
    get_adopted()
    with in_place():
        saved = variants.saved_values(folder)
    return (saved,)


@app.cell
def _(drafts, saved):
    start = {_key: saved[_key] for _key in variants.KNOBS["describe"]}
    _typed = drafts.over(saved, "models", "")["models.vision"]
    models = mo.ui.text(_typed, label="Models, with commas between", full_width=True)
    forms = mo.ui.dictionary({_name: page.form_for(drafts.over(start, "describe", _name)) for _name in "ABC"})
    mo.vstack(
        [
            view(
                "section", "Edit", "Each prompt goes to each model. B and C take part once you change them."
            ),
            mo.ui.tabs({f"**Prompt {_name}**": page.form_layout(_form) for _name, _form in forms.items()}),
            models,
        ]
    )
    return forms, models, start


@app.cell
def _(drafts, forms, models, saved):
    drafts.keep("describe", forms.value, saved)
    drafts.keep("models", {"": {"models.vision": models.value}}, saved)
    return


@app.cell
def _(chosen, folder, forms, models, start):
    with in_place():
        _prompts = variants.variants_in(forms.value, start)
        tried = vision.by_model(_prompts, models.value)
        _tabs = {
            f"Prompt {_each.name}": view("prompt", vision.preview(folder, chosen[-1], _each))
            for _each in _prompts
        }
    mo.vstack(
        [
            view("section", "The exact prompt", chosen[-1].label),
            mo.ui.tabs(_tabs, value=list(_tabs)[-1]),
        ]
    )
    return (tried,)


@app.cell
def _(chosen, folder, get_trial, tried):
    get_trial()  # a trial makes its replies free
    with in_place():
        _cost = vision.quote(folder, chosen, tried)
    run = mo.ui.run_button(label="Describe the frames", kind="success")
    mo.vstack([view("section", "Compare"), line(run, view("aside", _cost))])
    return (run,)


@app.cell
def _(blind):
    blind
    return


@app.cell
def _(chosen, folder, run, set_trial, tried):
    mo.stop(not run.value)
    with in_place(), mo.status.progress_bar(total=len(chosen) * len(tried), remove_on_exit=True) as _bar:
        set_trial(vision.run_trial(folder, chosen, tried, _bar.update))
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
def _(adopt, folder, saved, trial, winner):
    _how = "New frames will use it; “watchbook redescribe” redoes old ones. The prompts notebook has the history."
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


if __name__ == "__main__":
    app.run()
