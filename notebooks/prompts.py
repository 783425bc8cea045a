import marimo

app = marimo.App(width="medium", app_title="Watchbook: prompts")

with app.setup:
    import os
    from html import escape
    from pathlib import Path

    import marimo as mo

    from engine.experiments import specimen, written_blocks
    from events.errors import WatchbookError


@app.function
def as_text(text, style=""):
    """A model's words are shown as text, never as Markdown or HTML."""
    return mo.Html(f'<div style="white-space: pre-wrap; {style}">{escape(text)}</div>')


@app.function
def in_place(work):
    """Runs `work`, or stops the cell with the reason that it failed."""
    try:
        return work()
    except WatchbookError as error:
        mo.stop(True, mo.callout(as_text(str(error)), kind="danger"))


@app.cell
def _():
    mo.md("""
    # Prompts
    Pick a block, edit the writer's prompt, and see the new entry beside the old. The journal is not changed.
    """)
    return


@app.cell
def _():
    folder = Path(os.environ.get("WATCHBOOK_DIARY", "."))
    _blocks = in_place(lambda: written_blocks(folder))
    mo.stop(not _blocks, mo.callout("This diary has no entries yet. Run: watchbook replay FOOTAGE"))
    block = mo.ui.dropdown(_blocks, value=next(iter(_blocks)), label="Block", allow_select_none=False)
    block
    return block, folder


@app.cell
def _(block, folder):
    chosen = in_place(lambda: specimen(folder, block.value))
    _scenes = [_frame for _frame in chosen.material.frames if _frame.reused_from is None]
    mo.hstack(
        [
            mo.image(in_place(lambda _frame=_frame: chosen.photo(_frame)), height=96, rounded=True)
            for _frame in _scenes or chosen.material.frames[:1]
        ],
        justify="start",
        wrap=True,
    )
    return (chosen,)


@app.cell
def _(chosen):
    editors = mo.ui.dictionary(
        {
            _name: mo.ui.text_area(chosen.telling.templates[_name], rows=16, full_width=True, debounce=400)
            for _name in ("write.j2", "system.j2")
        }
    )
    mo.ui.tabs(dict(editors.items()))
    return (editors,)


@app.cell
def _(chosen, editors):
    request = in_place(lambda: chosen.request(editors.value))
    _sent = "\n\n".join(f"[{_message.role}]\n{_message.content}" for _message in request.messages)
    mo.accordion({"The prompt as the writer will get it": as_text(_sent, "font: 0.85em monospace")})
    return (request,)


@app.cell
def _(chosen, request):
    write = mo.ui.run_button(label="Write it again", kind="success")
    _note = f"Calls {chosen.telling.writer}, for up to {request.max_tokens} tokens. A repeat is free."
    mo.hstack([write, as_text(_note)], justify="start", align="center")
    return (write,)


@app.cell
def _(chosen, editors, write):
    def _column(heading, entry):
        _title = as_text(entry.title, "font-size: 1.2em; font-weight: 600")
        return mo.vstack([mo.md(f"### {heading}"), _title, as_text(entry.text)])

    draft = None
    if write.value:
        with mo.status.spinner("Writing…"):
            draft = in_place(lambda: chosen.rewrite(editors.value))
    _new = _column("With your prompt", draft) if draft else mo.md("### With your prompt\nPress the button.")
    mo.hstack([_column("Published", chosen.entry), _new], widths="equal", gap=2)
    return


@app.cell
def _():
    mo.md("To keep a prompt, paste it into the file of the same name in the diary's `prompts/` folder.")
    return


if __name__ == "__main__":
    app.run()
