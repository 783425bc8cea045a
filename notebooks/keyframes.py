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
    view(
        "heading",
        "Keyframes",
        "See what the scanner makes of a clip, and teach it what to ignore and what never to keep. No model is called.",
    )
    return (folder,)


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
    path = mo.ui.text(label="or the path of any", placeholder="/media/sdcard/yard.mp4")
    line(recent, path)
    return path, recent


@app.cell
def _(folder, path, recent):
    with in_place(), mo.status.spinner("Decoding…"):
        clip = footage.decode_clip(folder, path.value or recent.value or "")
    return (clip,)


@app.cell
def _(camera, folder):
    with in_place():
        saved = footage.saved_settings(folder)
    # Made once for a camera, so that its areas outlast a change of clip.
    editor = AreaEditor(**footage.areas_of(saved, camera.value))
    areas = mo.ui.anywidget(editor)
    return areas, editor, saved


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
def _(areas, camera, saved, sliders):
    with in_place():
        tuned = footage.with_tuning(saved, areas.value, camera.value, **sliders.value)
    return (tuned,)


@app.cell
def _(drawable, saved):
    drawable
    _keys = saved.keyframes
    sliders = mo.ui.dictionary(
        {
            "sensitivity": mo.ui.slider(
                0.1, 10, 0.1, _keys.sensitivity, label="Sensitivity", show_value=True
            ),
            "per_block": mo.ui.slider(
                1, max(48, _keys.per_block), 1, _keys.per_block, label="Frames an entry", show_value=True
            ),
        }
    )
    save = mo.ui.run_button(label="Save to the diary", kind="warn")
    line(*sliders.values(), save)
    return save, sliders


@app.cell
def _(camera, folder, save, tuned):
    mo.stop(not save.value)
    with in_place():
        _done = footage.save_tuning(folder, tuned, camera.value)
    notice(_done, "done")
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
