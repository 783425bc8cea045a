import marimo

__generated_with = "0.26.1"
app = marimo.App(width="medium", app_title="Watchbook: keyframes")

with app.setup:
    import marimo as mo

    from engine.workbench import charts, footage, page
    from engine.workbench.drawing import AreaEditor
    from engine.workbench.page import in_place, line, notice
    from engine.workbench.views import view


@app.cell
def _():
    folder = page.diary_folder()
    get_saved, set_saved = mo.state("")
    unsaved = {}  # by camera: the areas that it began with, and those that it has now
    view(
        "heading",
        "Keyframes",
        "See what the scanner makes of a clip, and teach it what to ignore and what never to keep. No model is called.",
    )
    return folder, get_saved, set_saved, unsaved


@app.cell
def _(folder):
    camera = page.camera_picker(folder)
    line(*page.if_several(camera))
    return (camera,)


@app.cell
def _(camera, folder):
    with in_place():
        _clips = footage.recent_clips(folder, camera.value)
    recent = mo.ui.dropdown(_clips, value=next(iter(_clips), None), label="A recent clip")
    return (recent,)


@app.cell
def _():
    path = mo.ui.text(label="or the path of any", placeholder="/media/sdcard/yard.mp4")
    return (path,)


@app.cell
def _(path, recent):
    line(recent, path)
    return


@app.cell
def _(folder, path, recent):
    with in_place(), mo.status.spinner("Decoding…"):
        clip = footage.decode_clip(folder, path.value or recent.value or "")
    return (clip,)


@app.cell
def _(folder, get_saved):
    get_saved()
    with in_place():
        saved = footage.saved_settings(folder)
    return (saved,)


@app.cell
def _(camera, saved, unsaved):
    # Made once for a camera, so that its areas outlast a change of clip.
    _today = footage.areas_of(saved, camera.value)
    editor = AreaEditor(**footage.redrawn(_today, *unsaved.get(camera.value, (_today, _today))))
    areas = mo.ui.anywidget(editor)
    return areas, editor


@app.cell
def _(camera, clip, editor, folder):
    with in_place():
        editor.picture = footage.backdrop(folder, clip, camera.value)
    drawable = True
    return (drawable,)


@app.cell
def _(areas, drawable):
    drawable
    _how = "Change in an ignored area is not activity, but still shows in photos. A mask is blacked out everywhere."
    mo.vstack([view("section", "Draw", _how), areas])
    return


@app.cell
def _(areas, camera, saved, sliders, unsaved):
    unsaved[camera.value] = footage.areas_of(saved, camera.value), areas.value
    with in_place():
        tuned = footage.with_tuning(saved, areas.value, camera.value, **sliders.value)
    return (tuned,)


@app.cell
def _(saved):
    _keys = saved.keyframes
    sliders = mo.ui.dictionary(
        {
            "sensitivity": mo.ui.slider(
                min(0.1, _keys.sensitivity),
                max(10, _keys.sensitivity),
                0.1,
                _keys.sensitivity,
                label="Sensitivity",
                show_value=True,
            ),
            "per_block": mo.ui.slider(
                1, max(48, _keys.per_block), 1, _keys.per_block, label="Frames an entry", show_value=True
            ),
        }
    )
    save = mo.ui.run_button(label="Save to the diary", kind="warn")
    return save, sliders


@app.cell
def _(drawable, save, sliders):
    drawable
    line(*sliders.values(), save)
    return


@app.cell
def _(camera, folder, save, saved, set_saved, tuned):
    mo.stop(not save.value)
    with in_place():
        set_saved(footage.save_tuning(folder, tuned, camera.value, saved))
    return


@app.cell
def _(camera, get_saved, saved, tuned):
    _old, _new = ((_each.keyframes, footage.areas_of(_each, camera.value)) for _each in (saved, tuned))
    mo.stop(_old != _new, view("aside", "Not saved yet."))
    notice(get_saved(), "done") if get_saved() else None
    return


@app.cell
def _(camera, clip, tuned):
    mo.stop(clip is None, notice("Pick a clip above to see its change score, regions and keyframes."))
    scored = footage.score_clip(clip, tuned, camera.value)
    _how = f"{clip.note} A real scan then looks closer at short regions, so their edges can move by a second or two."
    mo.vstack(
        [
            view("section", "What is found", _how),
            view("tiles", scored.figures),
            charts.change_over_time(scored),
            view("keyframes", footage.keyframe_shots(clip, scored, tuned, camera.value), scored.told),
        ]
    )
    return


if __name__ == "__main__":
    app.run()
