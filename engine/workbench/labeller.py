"""The seeing notebook's pictures, on which the owner clicks and drags to give lessons."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from engine.diary import Diary
from engine.owner.teaching.slides import Slide, Tagged, teach_slide, unteach_slide, words_of
from engine.workbench import labelling
from engine.workbench.views import asset
from events.errors import WatchbookError


class Labeller(anywidget.AnyWidget):
    """The page sets `request`, and is answered in `board`."""

    _esm = asset("boxes.js") + asset("labels.js")
    _css = asset("labels.css")
    request = traitlets.Dict().tag(sync=True)
    board = traitlets.Dict().tag(sync=True)
    strip = traitlets.List[dict[str, Any]]().tag(sync=True)

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder, self._at, self._answers = folder, 0, 0
        self._slides: list[Slide] = []
        self._undoings: list[tuple[Slide, list[Tagged] | None]] = []
        self.observe(self._answer, "request")

    def offer(self, slides: Sequence[Slide]) -> None:
        self._slides, self._at = list(slides), 0
        with Diary.open(self._folder, read_only=True) as diary:
            self.strip = labelling.shown(diary, slides)
            self._show(diary)

    def _answer(self, change: Any) -> None:
        request = change["new"]
        try:
            with Diary.open(self._folder, read_only=request["act"] in ("open", "detect")) as diary:
                diary.put_off = []  # no click waits for the site, which the next cycle builds
                match request["act"]:
                    case "open":
                        self._at = request["at"] % len(self._slides)
                        self._show(diary)
                    case "detect":
                        found = labelling.detected(diary, self._slides[self._at])
                        self._show(diary, things=found, state="seen")
                    case "teach":
                        self._teach(diary, request["things"])
                    case "undo":
                        self._undo(diary)
        except (WatchbookError, OSError) as error:
            self._answers += 1
            self.board = self.board | {"message": str(error), "failed": True, "answer": self._answers}

    def _teach(self, diary: Diary, things: list[Tagged]) -> None:
        slide, before = teach_slide(diary, self._slides[self._at], things)
        self._slides[self._at] = slide
        self._undoings.append((slide, before))
        self._redraw(diary)
        said = ", ".join(thing["name"] or thing["kind"] for thing in things) or "nothing there"
        self._at = min(self._at + 1, len(self._slides) - 1)
        self._show(diary, f"Taught: {said}.")

    def _undo(self, diary: Diary) -> None:
        slide, before = self._undoings.pop()
        if before is None:
            unteach_slide(diary, slide)
        else:
            teach_slide(diary, slide, before)
        if slide in self._slides:
            self._at = self._slides.index(slide)
            self._redraw(diary)
        self._show(diary, "The last lesson is undone.")

    def _redraw(self, diary: Diary) -> None:
        at = self._at
        self.strip = [*self.strip[:at], *labelling.shown(diary, [self._slides[at]]), *self.strip[at + 1 :]]

    def _show(self, diary: Diary, message: str = "", **instead: Any) -> None:
        (slide,) = labelling.shown(diary, [self._slides[self._at]], large=True)
        self._answers += 1
        self.board = {
            **slide,
            **instead,
            **words_of(diary, slide["camera"]),
            "at": self._at,
            "message": message,
            "answer": self._answers,  # so that the page hears even an answer that changes nothing
            "can_undo": bool(self._undoings),
            "can_detect": diary.settings.models.detector == "local",
        }
