"""Turns the owner's marks on a picture into labels: kinds in their one spelling, and names from the roster."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.diary import Diary
from engine.owner.teaching.marks import Fault, Mark
from events.detections import lessons
from events.errors import WatchbookError
from events.kinds import ANIMAL, PERSON, stock_kind
from events.payloads.detections import Detection, Label
from events.roster import roster, subject_called
from events.story import Story

MAX_KINDS = 20
MAX_LABELS = 100  # in one picture


class Vocabulary:
    """The kinds and names that a camera's lessons use. It takes up new kinds as it meets them."""

    def __init__(self, diary: Diary, camera: str, coming: Sequence[Mark] = ()) -> None:
        self._report, self._coming = diary.report, list(dict.fromkeys(mark.kind for mark in coming))
        self.subjects = roster(Story(diary.log))
        self._spellings: dict[str, str] = {}
        self._kinds_of: dict[int, str] = {}
        self._rosters_kind = stock_kind(diary.settings.keeper.subjects) or ANIMAL
        for lesson in lessons(diary.log, camera):
            for label in lesson.labels:
                self._take_up(label)

    @property
    def kinds(self) -> list[str]:
        return list(self._spellings.values())

    def kind_of(self, subject: int) -> str:
        """As it was taught; failing that, as the rest of the roster was, or as most of their looks call them."""
        known = [self._kinds_of.get(subject), *self._kinds_of.values()]
        known += [kind for kind in (*self.kinds, *self._coming) if stock_kind(kind) == self._rosters_kind]
        words = Counter(
            word for each in self.subjects for word in set(re.findall(r"\w+", each.looks.casefold()))
        )
        usual = sorted(word for word, count in words.items() if count > len(self.subjects) / 2)
        known += [word for word in usual if stock_kind(word) == self._rosters_kind and not word.endswith("s")]
        return next(filter(None, known), self._rosters_kind)

    def words_for(self, label: Label | Detection) -> str:
        return next((each.label for each in self.subjects if each.id == label.subject), label.kind)

    def labels(self, marks: Sequence[Mark], faults: list[Fault]) -> list[Label]:
        """Of one picture. What is wrong with a mark is added to `faults`."""
        labels: list[Label] = []
        if len(marks) > MAX_LABELS:
            faults.append((marks[MAX_LABELS].where, f"a picture may hold at most {MAX_LABELS} things."))
            return labels
        something = next((mark for mark in marks if mark.kind), None)
        for mark in marks:
            try:
                if not mark.kind:
                    if something:
                        raise WatchbookError(f"it says that nothing is there, but see {something.where}.")
                    continue
                label = self._label(mark)
                if label in labels and (label.box or label.subject):  # two bare rows are two hens
                    continue
                if label.subject and label.subject in [other.subject for other in labels]:
                    raise WatchbookError(f"{self.words_for(label)} is in that picture twice. Keep one.")
                labels.append(label)
            except WatchbookError as error:
                faults.append((mark.where, str(error)))
        return labels

    def _label(self, mark: Mark) -> Label:
        kind, subject = mark.kind, subject_called(self.subjects, mark.name)
        if mark.name and stock_kind(kind) == PERSON:
            raise WatchbookError("people are never named. Leave the subject empty.")
        if mark.name and not subject:
            known = ", ".join(each.label for each in self.subjects) or "nobody yet"
            raise WatchbookError(
                f"{mark.name[:40]!r} is not on the roster, which has {known}. "
                "Add one with `watchbook subject add NAME --looks TEXT`."
            )
        # A YOLO class has room for only one word, so a name may stand for its kind.
        if not subject and _key(kind) not in self._spellings and not stock_kind(kind):
            subject = subject_called(self.subjects, kind)
            kind = self.kind_of(subject.id) if subject else kind
        kind = PERSON if stock_kind(kind) == PERSON else self._spellings.get(_key(kind), kind)
        if _key(kind) not in self._spellings:
            if len(self._spellings) >= MAX_KINDS:
                raise WatchbookError(f"{kind!r} is over the limit of {MAX_KINDS} kinds for a camera.")
            if twins := [each for each in self.kinds if stock_kind(each) == (stock_kind(kind) or "")]:
                self._report.warn(
                    f"{kind!r} and {twins[0]!r} are learnt apart. If they are one kind, use one word."
                )
        return self._take_up(Label(kind=kind, subject=subject.id if subject else None, box=mark.box))

    def _take_up(self, label: Label) -> Label:
        self._spellings.setdefault(_key(label.kind), label.kind)
        if label.subject:
            self._kinds_of.setdefault(label.subject, label.kind)
        return label


def _key(kind: str) -> str:
    """The same for "Eggs" and "egg", and for "door_open" and "door open"."""
    return " ".join(kind.casefold().replace("_", " ").replace("-", " ").split()).removesuffix("s")
