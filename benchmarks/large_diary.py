"""Makes a chicken keeper's diary of any size, with no model: six entries a day, and 100 events an entry.

    python benchmarks/large_diary.py FOLDER              # the usual: 1,000 entries, 100,000 events
    python benchmarks/large_diary.py FOLDER --times 10

Each of two cameras gives 144 five-minute clips a day. Hens and visitors stay for one to three clips, a taught
detector looks at a frame of each, and the owner gives a lesson every few days.

Every size ends on the same day. Its provider, "lab", has no address, so nothing in it can call a model.
"""

import argparse
import json
import random
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from benchmarks.scale.scenes import CAMERAS, DOINGS, HEIGHT, HENS, PLACES, WIDTH, Scene, draw_scene
from engine.diary import Diary
from engine.diary.recipe import recipe_in_files, record_recipe
from engine.vision.describing.question import UNSEEN
from events.log import Log, chain_digest
from events.payload import Payload, encode, text_hash
from events.payloads import branches, budget, calls, checking, footage, keeping, live, owner, seeing
from events.payloads.detections import Detection, FrameSeen, Label, LessonTaught
from events.payloads.entries import ContextRecorded, EntryReflected, EntryWritten, MemorySummarised, ToldFrame
from events.times import BEGINNING, stamp

SETTINGS = """preset = "coop"

[place]
timezone = "America/Chicago"

[cameras.coop]
zones = { ramp = [0.1, 0.55, 0.45, 0.85] }

[cameras.run]
view = "the run"

[models]
detector = "vision"
vision = "lab:eyes"
writer = "lab:pen"

[providers.lab]
prices = { eyes = { input = 0.11, output = 0.34 }, pen = { input = 0.15, output = 0.6 } }

[context]
weather = "off"
news = "off"
"""
USUAL_ENTRIES, EVENTS_AN_ENTRY, A_DAY, TOLD = 1000, 100, 6, 6
CLIPS, CLIP_SECONDS = 24, 300  # of each camera, for an entry
LAST_DAY = datetime(2025, 9, 30, 7, tzinfo=ZoneInfo("America/Chicago"))
MOODS = ["calm", "calm", "curious", "content", "watchful", "amused", "uneasy"]
LEADS = ["At first", "A little later", "Soon", "After that", "For a while", "Then", "By and by", "At last"]
MUSINGS = [
    "I wonder what they find down there.",
    "I have no way to ask, so I keep watching.",
    "It is a small yard, and I am not tired of it.",
    "Perhaps this is what a good day looks like.",
    "I would like to know who decides where they go.",
]
CONCERNS = ["The water looks low.", "A fox may be testing the fence.", "Ink keeps apart from the others."]
WANTS = ["layer pellets", "straw", "oyster shell", "fence wire"]


class Shown(NamedTuple):
    frame: int
    at: datetime
    scene: Scene
    camera: str


def kind_of(name: str) -> str:
    return "chicken" if name in HENS else name.split()[-1]


class Bulk:
    """Stores what `Log.append` would, without its locks and checks. A rebuild must follow."""

    def __init__(self, log: Log) -> None:
        self.connection = log.db.conn
        (last,) = log.query("SELECT position, digest FROM events ORDER BY position DESC LIMIT 1")
        self.position, self.digest = last["position"], last["digest"]

    def add(self, payload: Payload, at: datetime, *causes: int, branch: str = "main") -> int:
        self.position += 1
        stored, texts = encode(payload, lambda _: False)
        on, ordered = branch if payload.on_branch else None, tuple(sorted(set(causes)))
        row = {"position": self.position, "type": payload.type, "version": payload.version(), "branch": on}
        row |= {"key": None, "occurred_at": stamp(at), "recorded_at": stamp(at)}
        row |= {"causes": json.dumps(ordered), "payload": stored}
        self.digest = chain_digest(self.digest, row)
        self.connection.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", texts.items())
        self.connection.execute(
            "INSERT INTO events VALUES (?,?,?,?,?,?,?,?,?,?)", [*row.values(), self.digest]
        )
        return self.position


class Keeper:
    def __init__(self, diary: Diary) -> None:
        self.recipe = record_recipe(diary, recipe_in_files(diary))
        self.add, self.dice = (bulk := Bulk(diary.log)).add, random.Random(0)
        self.bulk, self.scenes = bulk, [draw_scene(seed) for seed in range(120)]
        self.images = {scene.jpeg: diary.log.media.put(scene.jpeg) for scene in self.scenes}
        self.system = self.recipe.render("system.j2")
        self.question = self.recipe.render("describe.j2", **UNSEEN)
        self.hens: dict[str, int] = {}
        self.notes: dict[int, list[int]] = {}
        self.concern = 0
        self.written: list[tuple[EntryWritten, datetime]] = []

    def begin(self, at: datetime) -> None:
        terms = {"weekly": Decimal(10), "currency": "USD", "carry_over": False, "week_starts": 0}
        self.add(budget.BudgetConfigured(**terms, effective=BEGINNING), at)
        for name, (colour, _) in HENS.items():
            self.hens[name] = self.add(
                keeping.SubjectAdded(name=name, looks=f"{colour} hen", effective=at), at
            )

    def call(self, purpose: str, asked: str, answer: str, at: datetime, image: str = "") -> int:
        tokens_in, tokens_out = len(asked) // 4 + (600 if image else 150), len(answer) // 4
        system = [calls.RecordedMessage(role="system", content=self.system)] * (purpose == "write")
        user = calls.RecordedMessage(role="user", content=asked, images=[image] if image else [])
        called = calls.ModelCalled(
            model="lab:eyes" if image else "lab:pen",
            purpose=purpose,
            for_branch=None if image else "main",
            request_hash=text_hash(str(self.bulk.position)),
            messages=[*system, user],
            options="{}",
            reply=calls.RecordedReply(
                text=answer, finish="stop", input_tokens=tokens_in, output_tokens=tokens_out
            ),
            seconds=round(self.dice.lognormvariate(0, 0.4) * (0.4 + tokens_out / 60), 3),
            cost=Decimal(tokens_in * 15 + tokens_out * 60) / 10**8,
        )
        return self.add(called, at)

    def stays(self, looks: int) -> dict[tuple[str, int], tuple[Scene, range]]:
        """Who is in that many clips, by camera and number, and all the clips that they stay for."""
        found: dict[tuple[str, int], tuple[Scene, range]] = {}
        while len(found) < looks:
            camera, first = self.dice.choice(CAMERAS), self.dice.randrange(CLIPS)
            clips = range(first, min(CLIPS, first + min(self.dice.randint(1, 3), looks - len(found))))
            if not any((camera, clip) in found for clip in clips):
                found |= dict.fromkeys(product([camera], clips), (self.dice.choice(self.scenes), clips))
        return found

    def film(self, camera: str, number: int, at: datetime, stay: tuple[Scene, range] | None) -> Shown | None:
        """Adds a clip, and a frame of it if anybody is there."""
        file = {
            "fingerprint": text_hash(camera + stamp(at)),
            "path": f"/footage/{camera}/{at:%Y%m%d_%H%M%S}.mp4",
        }
        scanned = partial(
            footage.FootageScanned, **file, time_source="path", duration=CLIP_SECONDS, camera=camera
        )
        if stay is None:
            self.add(scanned(), at)
            return None
        (scene, clips), dice = stay, self.dice
        start = dice.randint(10, 140) if number == clips[0] else 0
        end = dice.randint(160, 290) if number == clips[-1] else CLIP_SECONDS
        region = text_hash(camera + stamp(at - timedelta(seconds=CLIP_SECONDS * clips.index(number)))) + ":0"
        boxes = list(scene.boxes.values())
        path = [(seconds, dice.choice(boxes)) for seconds in range(start, end, 40)]
        settles = number == clips[-1] and dice.random() < 0.2
        activity = footage.Activity(start=start, end=end, region=region, path=path, stays=settles)
        clip = self.add(scanned(activity=[activity]), at)
        captured = footage.FrameCaptured(
            image=self.images[scene.jpeg],
            width=WIDTH,
            height=HEIGHT,
            role="peak",
            footage=clip,
            offset=dice.randint(start + 1, end - 1),
            score=round(dice.uniform(0.01, 0.1), 3),
            region=region,
            subject=region,
            changes=boxes,
            camera=camera,
        )
        moment = at + timedelta(seconds=captured.offset)
        return Shown(self.add(captured, moment, clip), moment, scene, camera)

    def detect(self, shown: Shown) -> None:
        """It is sure of a hen's name four times in five."""
        found = []
        for name, box in shown.scene.boxes.items():
            about = {"kind": kind_of(name), "box": box, "score": round(self.dice.uniform(0.6, 1), 2)}
            if hen := self.hens.get(name):
                odds = round(self.dice.uniform(0.5, 1), 2)
                about |= {"odds": {hen: odds}, "subject": hen if odds > 0.6 else None}
            found.append(Detection(**about, by="taught" if hen else "detector"))
        showing = round(self.dice.uniform(0.2, 0.9), 3)
        seen = FrameSeen(frame=shown.frame, detector="local", detections=found, showing=showing)
        self.add(seen, shown.at, shown.frame)

    def teach(self, shown: Shown, at: datetime) -> None:
        boxes, image = shown.scene.boxes, self.images[shown.scene.jpeg]
        labels = [Label(kind=kind_of(name), subject=self.hens.get(name), box=boxes[name]) for name in boxes]
        self.add(LessonTaught(image=image, labels=labels, camera=shown.camera, frame=shown.frame), at)

    def watch(self, start: datetime, events: int) -> list[Shown]:
        """Adds at most that many events of clips, frames and looks, and returns the frames that are chosen."""
        stays = self.stays(max(TOLD, (events - 1 - len(CAMERAS) * CLIPS) // 2))
        filmed = [
            self.film(camera, clip, start + timedelta(seconds=clip * CLIP_SECONDS), stays.get((camera, clip)))
            for clip, camera in product(range(CLIPS), CAMERAS)
        ]
        frames = list(filter(None, filmed))
        for shown in frames:
            self.detect(shown)
        chosen = sorted(self.dice.sample(frames, TOLD), key=lambda shown: shown.at)
        ids = [shown.frame for shown in chosen]
        others = [shown.frame for shown in frames if shown.frame not in ids]
        end = start + timedelta(hours=2)
        self.add(footage.FramesChosen(start=start, end=end, chosen=ids, passed_over=others), start)
        return chosen

    def describe(self, shown: Shown) -> ToldFrame:
        frame, at, scene, _ = shown
        similarity = round(self.dice.uniform(0.45, 0.7) if scene.visitor else self.dice.uniform(0.8, 0.99), 3)
        band = "novel" if similarity < 0.6 else "familiar" if similarity > 0.93 else "mixed"
        self.add(
            seeing.FrameScored(frame=frame, embedder="builtin", similarity=similarity, band=band), at, frame
        )
        text = " ".join(scene.sentences)
        call = self.call("describe", self.question, text, at, self.images[scene.jpeg])
        described = self.add(seeing.FrameDescribed(frame=frame, text=text, model="lab:eyes"), at, frame, call)
        return ToldFrame(frame=frame, description=described)

    def claims(self, number: int, frames: list[Shown]) -> list[checking.Claim]:
        dice = self.dice
        claims = [
            checking.Claim(
                paragraph=count // 3,
                text=f"{lead} a{scene.sentences[0][1:]}",
                kind="seen",
                sources=[checking.Citation(kind="frame", id=frame)],
            )
            for count, (lead, (frame, _, scene, _)) in enumerate(
                zip(dice.sample(LEADS, TOLD), frames, strict=True)
            )
        ]
        if number > 1 and dice.random() < 0.3:
            earlier = checking.Citation(kind="entry", id=max(1, number - dice.randint(1, 30)))
            text = f"It was much the same in entry {earlier.id}."
            claims.append(checking.Claim(paragraph=2, text=text, kind="remembered", sources=[earlier]))
        return [*claims, checking.Claim(paragraph=2, text=dice.choice(MUSINGS), kind="musing")]

    def tell(self, number: int, start: datetime) -> None:
        add, dice = self.add, self.dice
        after_watching = 3 * TOLD + 16
        frames = self.watch(start, number * EVENTS_AN_ENTRY - self.bulk.position - after_watching)
        end = start + timedelta(hours=2)
        span = live.Span(start=start, end=end)
        tries = [live.CameraTried(camera=camera, has_footage=True) for camera in CAMERAS]
        seen = {"frame": frames[-1].frame, "picture": self.images[frames[-1].scene.jpeg], "watched": 7200}
        cycle = add(
            live.CycleBegan(trigger="timer", since=start, intervals=[span], cameras=tries, **seen), end
        )
        told, at = [self.describe(shown) for shown in frames], frames[-1].at
        today = f"It is {at:%A} {at.day} {at:%B %Y}, {at:%H:%M}."
        context = add(ContextRecorded(text=today, facts="{}", seed=dice.randrange(2**28)), at)
        claims = self.claims(number, frames)
        text = "\n\n".join(" ".join(c.text for c in claims if c.paragraph == n) for n in range(3))
        photo, _, scene, _ = max(frames, key=lambda shown: bool(shown.scene.visitor))
        title = f"A {scene.visitor} calls" if scene.visitor else f"{scene.hens[0]} {dice.choice(PLACES)}"
        briefing = "\n".join(f"- {t:%H:%M}: {' '.join(each.sentences)}" for _, t, each, _ in frames)
        call = self.call("write", f"{today}\n\nWhat the camera saw this time:\n{briefing}", text, at)
        invented = checking.Claim(paragraph=2, text="She laid an egg.", kind="unsupported", fault="no egg")
        drafted = [*claims, *[invented] * (dice.random() < 0.2)]
        draft = checking.DraftChecked(
            attempt=1, title=title, claims=drafted, checked="checker", checker="lab:pen"
        )
        written = EntryWritten(
            number=number,
            revision=1,
            start=start,
            end=end,
            title=title,
            text=text,
            trigger="footage",
            model="lab:pen",
            frames=told,
            photo=photo,
            context=context,
            telling=self.recipe.position,
            recalled=[source.id for claim in claims for source in claim.sources if source.kind == "entry"],
            checked="checker",
            claims=claims,
        )
        causes = [context, self.recipe.position, call, add(draft, at, call)]
        entry = add(written, at, *causes, *(frame.description for frame in told))
        self.written = [*self.written[-A_DAY + 1 :], (written, at)]
        mood = "uneasy" if scene.visitor == "red fox" else dice.choice(MOODS)
        call = self.call("reflect", text, json.dumps({"mood": mood, "photo": 1}), at)
        add(EntryReflected(entry=entry, mood=mood, photo=photo), at, entry, call)
        said = " ".join(claim.text for claim in claims[:4])
        call = self.call("summary", text, said, at)
        add(MemorySummarised(entry=entry, said=said, tone=mood), at, entry, call)
        for frame, _, scene, _ in frames[:2]:
            add(
                keeping.SubjectSighted(
                    entry=entry, frame=frame, subjects=[self.hens[scene.hens[0]]], sure=True
                ),
                at,
                entry,
            )
        for step in ("sight", "review", "consolidate"):
            add(keeping.KeepingDone(entry=entry, step=step), at, entry)
        self.now_and_then(number, entry, at)
        if number % 20 == 7:
            self.teach(frames[0], end)
        add(live.IntervalTried(**dict(span), outcome="told", telling=self.recipe.position), end)
        add(live.CycleEnded(cycle=cycle), end, cycle)

    def now_and_then(self, number: int, entry: int, at: datetime) -> None:
        add, dice, want = self.add, self.dice, WANTS[number // 42 % len(WANTS)]
        if number % 20 == 3:
            if self.concern:
                add(keeping.ItemResolved(entry=entry, item=self.concern), at, entry)
            opened = keeping.ItemOpened(entry=entry, kind="concern", text=dice.choice(CONCERNS))
            self.concern = add(opened, at, entry)
        if number % 10 == 5:
            hen = dice.choice(list(self.hens.values()))
            note = {"kind": "personality", "text": f"She often {dice.choice(DOINGS)}."}
            noted = keeping.SubjectNoted(entry=entry, subject=hen, replaces=self.notes.get(hen, []), **note)
            self.notes[hen] = [add(noted, at, entry)]
        if number % 42 == 1:
            asked = {"item": want, "priority": "medium", "reason": "It is running low.", "cost": Decimal(8)}
            add(budget.BudgetRequested(entry=entry, **asked), at, entry)
        if number % 42 == 13:
            add(budget.MoneyMoved(kind="purchase", amount=Decimal("7.50"), item=want, effective=at), at)
        if number % 70 == 9:
            add(owner.NoteLeft(text="I cleaned the coop today.", effective=at), at)
        if dice.random() < 0.04:
            step, reason = dice.choice([("describe", "lab is too busy (429)."), ("check", "lab timed out.")])
            add(calls.StepFailed(step=step, job=f"{step}:{entry}", reason=reason), at)

    def fork(self) -> None:
        """The last day again, on a branch that keeps only each entry's first paragraph."""
        at, last = self.written[0][0].start, self.written[-1][1]
        self.add(branches.BranchForked(parent="main", at=at), last, branch="brief")
        configured = branches.TellingConfigured(settings="{}", templates=dict(self.recipe.templates))
        position = self.add(configured, last, branch="brief")
        for written, moment in self.written:
            claims = [claim for claim in written.claims if claim.paragraph == 0]
            changes = {"text": written.text.partition("\n\n")[0], "claims": claims, "telling": position}
            self.add(written.model_copy(update=changes), moment, written.context, position, branch="brief")


def make_diary(folder: Path, entries: int = USUAL_ENTRIES) -> Path:
    folder.mkdir(parents=True)
    (folder / "diary.toml").write_text(SETTINGS)
    starts = [
        LAST_DAY + timedelta(days=-(n // A_DAY), hours=2 * (A_DAY - 1 - n % A_DAY)) for n in range(entries)
    ]
    with Diary.open(folder, clock=lambda: starts[-1]) as diary:
        keeper, db = Keeper(diary), diary.log.db
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA cache_size = -1000000")
        with diary.log.transaction():
            keeper.begin(starts[-1])
            for number, start in enumerate(reversed(starts), 1):
                keeper.tell(number, start)
            keeper.fork()
        diary.log.rebuild()
    return folder


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="a folder that is not there yet")
    parser.add_argument("--times", type=float, default=1, help="the size, against the usual")
    arguments = parser.parse_args()
    make_diary(arguments.folder, max(1, round(USUAL_ENTRIES * arguments.times)))
