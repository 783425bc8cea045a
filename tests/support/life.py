"""A diary's whole life as a state machine: cycles, replays, forks, backups, faults, clock jumps and the owner.

Every description and entry carries a word of its own, so that whatever was removed can be looked for in
all that is sent or published afterwards. To add an act, add it to ACTS, or give it a rule.
"""

import io
import re
import shutil
import tempfile
from contextlib import suppress
from datetime import timedelta
from itertools import count
from pathlib import Path

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from PIL import Image

from engine.branches.changes import Changes
from engine.branches.choosing import choose
from engine.branches.dropping import drop
from engine.diary.clock.leaps import open_leaps
from engine.exchange.publishing import refresh_site
from engine.owner import holding
from engine.owner.care.backup import back_up
from engine.owner.care.restoring import restore
from engine.owner.editing import edit_entry
from engine.owner.redating.moving import redate
from engine.owner.redating.planning import Redating
from engine.owner.talking import correct_description, leave_note
from engine.owner.teaching.forgetting import take_back
from engine.owner.teaching.lessons import teach_lessons
from engine.owner.teaching.marks import typed_sheet
from engine.owner.withdrawal import withdraw_entry, withdraw_frame
from engine.pipeline.replay import replay
from engine.pipeline.rewrite import rewrite
from events.detections import lessons
from events.errors import WatchbookError
from events.frames import Frames
from events.journal import described_frames, entries, held_entries
from events.log import Log
from events.story import MAIN, Story, branch_names, live_branch
from events.times import BEGINNING, END
from events.verify import find_faults
from events.withdrawals import in_withdrawn_hours
from tests.support.lab import OWN_SUMMARISER, TELLING, Lab
from tests.support.model_server import USUAL, ModelServer, refusal
from tests.support.yard import Yard

ACTS = [
    "withdraw_frame",
    "withdraw_entry",
    "correct",
    "mask",
    "approval",
    "note",
    "accept",
    "edit",
    "reject",
    "back_up",
    "teach",
    "take_back",
    "drop_branch",
]
CALLS = [*TELLING, "detect"]
FAULTS = [
    refusal(503, "overloaded"),
    refusal(500, "internal"),
    refusal(400, "bad"),
    refusal(400, "content_filter"),
    "",
]
acts = st.tuples(st.sampled_from(ACTS), st.integers(0, 3))
# Chance alone would seldom remove the very frame that a model is at work on.
overtakings = st.tuples(
    st.sampled_from(["write", "check"]), st.tuples(st.sampled_from(["withdraw_frame", "correct"]), st.just(0))
)
meanwhile = st.none() | st.tuples(st.sampled_from(CALLS), acts) | overtakings


def words(kind, text):
    return set(re.findall(rf"{kind}[a-z]{{8}}", text))


def is_masked(jpeg):
    picture = Image.open(io.BytesIO(jpeg)).convert("L")
    return max(picture.crop((0, 0, picture.width // 5, picture.height // 5)).tobytes()) < 24


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.server = Path(tempfile.mkdtemp()), ModelServer()
        self.lab = Lab(self.root, self.server, deploy={"destination": str(self.root / "www")})
        self.yard, self.scenes = Yard(self.lab), count()
        self.lab.configure(schedule={"quiet": "write", "digest": "tuesday"})
        self.server.expect(*CALLS, "keep", "other")
        self.server.answers = dict.fromkeys([*CALLS, "keep", "other"], self._answer)
        self.server.on_reply = self._pay
        self.gone = set()  # words that must never be sent or published again
        self.untellable = {}  # the writer's word for a removed description, and the position of its removal
        self.dropped = {}  # by name, the position of its dropping
        self.leaks, self.paid, self.faults, self.pending = [], 0, {}, None
        self.is_masked, self.is_mid_call, self.backed_up = False, False, None

    @initialize(
        preset=st.sampled_from(["window", "coop"]),
        concurrency=st.sampled_from([1, 1, 3]),
        detector=st.sampled_from(["vision", "off"]),
        summariser=st.sampled_from([{}, OWN_SUMMARISER]),
        meanwhile=overtakings,
    )
    def begin(self, preset, concurrency, detector, summariser, meanwhile):
        self.lab.configure(models={"detector": detector, **summariser})
        self.lab.configure(preset=preset, providers={"lab": {"concurrency": concurrency}})
        self.side_by_side = concurrency > 1
        self.yard.cycles(next(self.scenes) + 1)
        self.cycle(1, meanwhile)

    def _answer(self, call):
        self.leaks += [f"{call.kind} was sent {word}" for word in self.gone if word in call.text]
        if self.is_masked and call.image and not call.is_probe and not is_masked(call.image):
            self.leaks.append("an unmasked picture was sent")
        # Pictures that leave side by side were all sent before the act, whichever arrives first.
        if self.pending and self.pending[0] == call.kind and not (call.image and self.side_by_side):
            (_, act), self.pending = self.pending, None
            self.is_mid_call = True
            self.act(act)
            self.is_mid_call = False
        answer, is_the_items = self.faults.get(call.kind, (None, False))
        if answer is None or (is_the_items and call.is_probe):
            answer = self._usual(call)
        return answer

    def _pay(self, call, reply):
        self.paid += "usage" in reply[1]
        return reply

    def _usual(self, call):
        if call.kind == "describe":
            return f"A shape called seen{call.mark} is in view."
        if call.kind == "write":
            briefed = " ".join(line for line in call.text.splitlines() if "(photo" in line)
            told = " ".join(sorted(words("seen", briefed))).replace("seen", "told")
            return f"{USUAL['write'](call)} It was entry{call.mark} {told}."
        if call.kind == "summary":
            return f"A calm spell, in {' '.join(sorted(words('entry', call.text)))}."
        if call.kind == "other":  # after an empty reply, JSON is asked for with no schema to tell it by
            return "{}"
        return USUAL[call.kind](call)

    def _open(self):
        return self.lab.open(clock=lambda: self.yard.now)

    @rule(times=st.integers(1, 2), meanwhile=meanwhile)
    def cycle(self, times, meanwhile):
        self.pending = meanwhile
        for _ in range(times):
            self.yard.visitor = next(self.scenes) + 1
            self.yard.step(hours=1)

    @rule(
        hours_ago=st.lists(st.sampled_from([0.5, 1.5, 5, 30]), min_size=1, max_size=3),
        agent=st.booleans(),
        meanwhile=meanwhile,
    )
    def replay(self, hours_ago, agent, meanwhile):
        self.pending = meanwhile
        with self._open() as diary:
            for hours in hours_ago:
                when = (self.yard.now - timedelta(hours=hours)).astimezone(diary.zone)
                self.lab.still(f"{when:%Y-%m-%dT%H:%M}")
            replay(diary, [self.lab.footage], diary.settings.footage.for_run(), ["lab:quill"] * agent)
            refresh_site(diary)

    @rule(name=st.sampled_from(["dry", "wet"]), meanwhile=meanwhile)
    def fork(self, name, meanwhile):
        self.pending = meanwhile
        changes = Changes(model=f"lab:{name}", values={"models.vision": "lab:lens"} if name == "wet" else {})
        with self._open() as diary, suppress(WatchbookError):  # there may be nothing to tell again
            rewrite(diary, name, None, BEGINNING, END, changes)

    @rule(which=st.integers(0, 3))
    def use_branch(self, which):
        with self._open() as diary:
            for name in self._pick(sorted(set(branch_names(diary.log)) - {live_branch(diary.log)}), which):
                choose(diary, name)
                self.lab.settings["models"] |= diary.settings.models.model_dump(include={"writer", "vision"})
                refresh_site(diary)

    @rule(kind=st.sampled_from(CALLS), fault=st.sampled_from(FAULTS), is_the_items=st.booleans())
    def break_a_model(self, kind, fault, is_the_items):
        """A fault of the items spares the trial requests, so they are set aside. Any other is an outage."""
        self.faults[kind] = fault, is_the_items

    @rule(is_up=st.booleans())
    def mend_the_models(self, is_up):
        self.faults, self.yard.is_up = {}, is_up

    @rule()
    def restart(self):
        self.yard.restart()

    @rule(days=st.sampled_from([1, 90]))
    def rest(self, days):
        self.yard.now += timedelta(days)

    @rule(
        by=st.sampled_from([timedelta(365), timedelta(hours=-3), timedelta(-20_000)]),
        cycles=st.integers(1, 2),
    )
    def clock_goes_wrong(self, by, cycles):
        self.yard.now += by
        self.cycle(cycles, None)
        self.yard.now -= by
        self.cycle(1, None)

    @rule()
    def redate(self):
        with self._open() as diary, suppress(WatchbookError):  # a model may be down
            for leap in open_leaps(diary.log):
                redate(diary, Redating(-leap.ahead_by, (), leap.first, leap.last))

    @rule(act=acts)
    def act(self, act):
        with self._open() as diary:
            getattr(self, f"_{act[0]}")(diary, act[1])

    def _pick(self, things, which):
        return [things[-1 - which % len(things)]] if things else []

    def _remove_description(self, diary, frame):
        # The same words may stand on another frame, if the same picture came twice.
        standing = " ".join(each.description for each in described_frames(Frames(diary.log)))
        for word in words("seen", frame.description) - words("seen", standing):
            self.gone.add(word)
            self.untellable[word.replace("seen", "told")] = diary.log.head()

    def _withdraw_frame(self, diary, which):
        for frame in self._pick(described_frames(Frames(diary.log)), which):
            withdraw_frame(diary, frame.id, delete=which > 1)
            self._remove_description(diary, frame)

    def _correct(self, diary, which):
        for frame in self._pick(described_frames(Frames(diary.log)), which):
            correct_description(diary, frame.id, "The yard is empty.")
            refresh_site(diary)
            self._remove_description(diary, frame)

    def _withdraw_entry(self, diary, which):
        for entry in self._pick(entries(Story(diary.log)), which):
            withdraw_entry(diary, None, entry.number, delete=which > 1)
            self.gone |= words("entry", entry.text)
            self.untellable |= dict.fromkeys(words("told", entry.text), diary.log.head())

    def _mask(self, diary, _):
        self.lab.configure(privacy={"masks": [[0, 0, 0.3, 0.3]]})
        refresh_site(diary)
        self.is_masked = True

    def _approval(self, _, which):
        self.lab.configure(privacy={"approval": which == 0})

    def _note(self, diary, _):
        leave_note(diary, "The gate is mended. " * 50, None)

    def _accept(self, diary, which):
        for held in self._pick(held_entries(Story(diary.log)), which):
            diary.put_off = [] if self.is_mid_call else None  # its model calls would wait for the run
            with suppress(WatchbookError):  # it may rest on something that was removed
                holding.accept(diary, None, held.payload.number, None)
            refresh_site(diary)

    def _edit(self, diary, which):
        """A model may say the same again on another branch, so only the owner's own words are followed."""
        for entry in self._pick(entries(Story(diary.log)), which // 2):
            word = "owned" + f"{diary.log.head():08}".translate(str.maketrans("0123456789", "abcdefghij"))
            edit_entry(diary, None, entry.number, f"My own\n\nI call it {word}.")
            self.gone |= words("owned", entry.text)

    def _reject(self, diary, which):
        for held in self._pick(held_entries(Story(diary.log)), which):
            holding.reject(diary, None, held.payload.number)

    def _teach(self, diary, which):
        frames = Frames(diary.log).ids()
        for frame in self._pick(sorted(set(frames) - in_withdrawn_hours(diary.log, frames)), which):
            teach_lessons(diary, typed_sheet(frame, ["hen,0.4,0.4,0.8,0.8" if which % 2 else "nothing"]))

    def _take_back(self, diary, which):
        for lesson in self._pick(lessons(diary.log), which):
            take_back(diary, [(lesson.id, lesson.id)])

    def _drop_branch(self, diary, which):
        idle = sorted(set(branch_names(diary.log)) - {MAIN, live_branch(diary.log)})
        for name in self._pick(idle, which) * (not self.is_mid_call):  # it would wait for the run
            drop(diary, name)
            self.dropped[name] = diary.log.head()

    def _back_up(self, diary, _):
        self.backed_up = diary.log.head()
        back_up(diary.log, self.root / "backup")

    @invariant()
    def nothing_removed_is_sent_or_published(self):
        assert self.leaks == []
        for folder in (self.lab.folder / "site", self.root / "www"):
            files = [path for path in folder.rglob("*") if path.is_file()]
            text = "".join(path.read_text() for path in files if path.suffix in (".html", ".xml", ".json"))
            assert [word for word in self.gone if word in text] == []
            assert not self.is_masked or all(
                is_masked(path.read_bytes()) for path in files if path.suffix == ".jpg"
            )

    @invariant()
    def nothing_removed_is_told_afresh(self):
        with Log(self.lab.folder, read_only=True) as log:
            for entry in (entry for name in branch_names(log) for entry in entries(Story(log, name))):
                removed = [
                    self.untellable[word] for word in words("told", entry.text) & self.untellable.keys()
                ]
                assert entry.position <= min(removed, default=entry.position), entry

    @invariant()
    def a_dropped_branch_is_left_alone(self):
        with Log(self.lab.folder, read_only=True) as log:
            assert not self.dropped.keys() & set(branch_names(log))
            for name, position in self.dropped.items():
                assert not log.query(
                    "SELECT type FROM events WHERE branch = ? AND position > ?", name, position
                )
                assert not log.query("SELECT id FROM model_calls WHERE branch = ? AND id > ?", name, position)

    @invariant()
    def lessons_and_their_pictures_go_together(self):
        with Log(self.lab.folder, read_only=True) as log:
            standing = lessons(log)
            frames = [lesson.frame for lesson in standing]
            assert sorted(Frames(log).numbered(frames).ids()) == sorted(frames)
            assert not in_withdrawn_hours(log, frames)
            ever = {image for (image,) in log.tuples("SELECT image FROM lessons")}
            stored = {image for image in ever if log.media.path(image).exists()}
            assert stored == {lesson.image for lesson in standing}

    @invariant()
    def paid_calls_are_recorded(self):
        with Log(self.lab.folder, read_only=True) as log:
            assert self.paid == len(log.query("SELECT 1 FROM model_calls WHERE input_tokens IS NOT NULL"))

    def teardown(self):
        try:
            self._moves_on_once_faults_stop()
            self._restores_and_rebuilds()
        finally:
            self.yard.close()
            self.server.close()
            shutil.rmtree(self.root)

    def _moves_on_once_faults_stop(self):
        self.faults, self.pending, self.yard.is_up = {}, None, True
        self.lab.configure(privacy={"approval": False})
        self.yard.now += timedelta(
            hours=2
        )  # beyond any interval that a replay has told, and the owner withdrawn
        for _ in range(3):
            self.cycle(1, None)
        with self._open() as diary:
            (last,) = entries(Story(diary.log), 'start < "end"', last=1)
            assert abs(last.time - self.yard.now) < timedelta(minutes=1)
            assert last.title in (self.root / "www/index.html").read_text()
            assert diary.log.query("SELECT * FROM intervals WHERE outcome IS NULL") == []
        self.nothing_removed_is_sent_or_published()
        self.nothing_removed_is_told_afresh()
        self.paid_calls_are_recorded()

    def _restores_and_rebuilds(self):
        with Log(self.lab.folder) as log:
            assert find_faults(log) == []  # which holds each projection against a rebuild
        if self.backed_up:
            restore(self.root / "backup", self.root / "restored")
            with Log(self.root / "restored") as log:
                assert log.head() == self.backed_up and find_faults(log) == []
