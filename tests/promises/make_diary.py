"""Makes a release's fixture, once: python -m tests.promises.make_diary NAME

It is drawn pictures and scripted models, and must hold each type of event that the earlier fixtures lack.
A committed fixture is never made again. For the next release, change the story here.
"""

import json
import shutil
import sys
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from engine.camera import Shot
from engine.config.presets import preset_templates
from engine.pipeline.frigate.following import catch_up
from engine.pipeline.roll_call import call_roll
from engine.vision.seeing.detectors import open_detector
from events.event import NewEvent
from events.payload import PAYLOAD_TYPES
from events.payloads.home_assistant import DeviceAnnounced, SensorsRead, SensorValue
from events.schema import FORMAT
from tests.promises.readings import FIXTURES, readings, recorded_readings
from tests.support.checking import with_checker
from tests.support.clips import BLUE, RED, WHITE, Visit, share_of, write_clip
from tests.support.frigate import PASSWORD, FakeFrigate
from tests.support.lab import TELLING, Lab
from tests.support.model_server import USUAL, ModelServer, refusal
from tests.support.vigil import Vigil, fox, glance_at, hen
from tests.support.yard import Yard

SQUARES = {"fox": RED, "hen": WHITE, "person": BLUE}
BOX = "0.2,0.4,0.4,0.7"
CAMERAS = {
    "coop": {"masks": [[0, 0, 0.1, 0.1]], "zones": {"nest box": [0.1, 0.3, 0.5, 0.8]}},
    "run": {"view": "the hen run", "zones": {"gate": [0, 0.3, 0.5, 0.8]}},
}


def shown_in(call):
    return [kind for kind, colour in SQUARES.items() if share_of(colour, call.image) > 0.01]


def detect(call):
    box = [200, 400, 400, 700]
    return {
        "things": [
            {"bbox_2d": box, "kind": "person" if kind == "person" else "animal", "label": kind, "sure": True}
            for kind in shown_in(call)
        ]
    }


def describe(call):
    return " ".join([*(f"A {kind} sits on the grass." for kind in shown_in(call)), "The light is even."])


def replay_two_cards(lab):
    for camera, when, visits in [
        ("coop", "0601_070000", [hen(2, 8)]),
        ("run", "0601_070500", [fox(2, 8)]),
        ("run", "0601_110000", [Visit(2, 8, BLUE)]),
        ("coop", "0602_070000", [hen(2, 5), fox(7, 9)]),
    ]:
        clip = lab.footage / camera / f"2025{when}.mp4"
        write_clip(clip, seconds=12, visits=visits)
        lab.run("replay", clip, "--camera", camera)
    lab.server.answers["describe"] = lambda call: describe(call) if call.is_probe else refusal(400, "bad")
    lab.run("replay", lab.still("2025-06-01T15:00"), "--camera", "run", fails=None)
    lab.server.answers["describe"] = describe
    misdated = lab.still("2025-05-02T06:00")
    lab.run("replay", misdated, "--camera", "run")
    lab.run("redate", misdated, "--start", "2025-06-02T07:20", asks=TELLING)


def teach(lab):
    def frame_of(kind, which):
        return lab.json("visits", "--kind", kind)[which]["frames"][0]

    lab.run("teach", "--frame", frame_of("chicken", 0), "--shows", f"hen,Pearl,{BOX}")
    lab.run("teach", "--frame", frame_of("fox", -1), "--shows", "nothing")
    egg, empty = lab.still("2025-04-01T09:00"), lab.still("2025-04-01T10:00")
    table = lab.footage / "labels.csv"
    table.write_text(f"file,kind,subject,left,top,right,bottom\n{egg.name},egg,,{BOX}\n{empty.name},,,,,,\n")
    lab.run("teach", table, "--camera", "coop")
    lab.run("teach", "--take-back", lab.events("lesson.taught")[-1]["position"])


def talk_back(lab):
    mine = lab.footage / "mine.txt"
    mine.write_text("My own words\n\nPearl was first out — as ever.")
    lab.run("edit", 1, "--file", mine)
    lab.run(
        *["branch", "rewrite", "dry", "--model", "lab:quill", "--set", "models.vision=lab:lens"],
        *["--from", "2025-06-02"],
        asks=TELLING,
    )
    lab.run("branch", "fork", "wet")
    lab.run("branch", "drop", "wet")
    photo = next(path for path in sorted((lab.folder / "media").rglob("*.jpg")))
    jpeg = photo.read_bytes()
    photo.unlink()
    shutil.rmtree(lab.footage)
    lab.run("verify", "--accept-loss")
    photo.write_bytes(jpeg)
    lab.run("verify", "--mend")


def watch_live(lab, yard):
    vigil = Vigil(yard)
    lab.server.answers["detect"] = detect
    source = {"source": f"http://{yard.loopback.address}/snapshot.jpg"}
    lab.configure(
        cameras=dict.fromkeys(CAMERAS, source),
        roll_calls={"morning": {"at": "9:00", "camera": "coop", "kind": "hen", "expect": 1}},
    )
    vigil.watch(12, is_recorded=False, run=[fox(3, 12)])
    diary = vigil.diary
    shots = (Shot(glance_at([hen(0, 12)], second, yard.now, 0).jpeg, yard.now) for second in range(12))
    with lab.server.expecting("detect"):
        call_roll(diary, "morning", shots, open_detector(diary, "coop"))
    # These two are all that the bridge to Home Assistant records, and it would need a broker.
    for payload in (
        DeviceAnnounced(device="hens"),
        SensorsRead(values=[SensorValue(label="Door", value="open")]),
    ):
        diary.log.append(NewEvent(payload, yard.now))
    diary.log.close()
    for yard.visitor, leap in enumerate([0, 3, -3, 3], 1):  # the clock comes back, and was right after all
        yard.step(days=leap, hours=1)


def follow_frigate(lab, now):
    with closing(FakeFrigate()) as frigate:
        (lab.folder / ".env").write_text(f"FRIGATE_PASSWORD='{PASSWORD}'\n")
        lab.configure(cameras={"drive": {"source": frigate.source()}})
        frigate.track("car", now.timestamp() - 600, now.timestamp() - 580, zones=["kerb"])
        with lab.open(clock=lambda: now) as diary:
            catch_up(diary)


def make(scratch, server):
    lab = Lab(
        scratch,
        server,
        preset="coop",
        place={"latitude": 51.48, "longitude": 0, "country": "GB"},
        cameras=CAMERAS,
        models={"detector": "vision"},
        privacy={"people": "private"},
        site={"url": "https://example.org/hens/"},
    )
    with_checker(lab)
    server.answers = USUAL | server.answers | {"detect": detect, "describe": describe}
    lab.run("subject", "add", "Pearl", "--looks", "white hen")
    replay_two_cards(lab)
    teach(lab)
    talk_back(lab)
    with closing(Yard(lab)) as yard:
        watch_live(lab, yard)
        follow_frigate(lab, yard.now + timedelta(hours=1))
    # Nothing that opens the fixture may call on a port that has since been given to another.
    del lab.settings["alerts"]["urls"]
    lab.settings["cameras"] = CAMERAS | {"drive": {}}
    lab.configure()
    for name, text in preset_templates("coop").items():
        # Edited, so that later versions must go on rendering these very templates.
        lab.edit_prompt(name, text + ("{# mine #}\n" if name.endswith(".j2") else "# mine\n"))
    return lab


if __name__ == "__main__":
    fixture = Path(__file__).parent / f"format-{FORMAT}-{sys.argv[1]}"
    assert not fixture.exists(), f"{fixture.name} is already made"
    with tempfile.TemporaryDirectory() as scratch, closing(ModelServer()) as server:
        lab = make(Path(scratch), server)
        read = readings(lab)
        # Visits are put in words as they are read, and wording may change.
        del read["why 2"]["memories"][0]["seen"]
        for state in ("state", "state --at 2025-06-02"):
            for observation in read[state]["memory"]["recent_observations"]:
                del observation["text"]
        stored = {
            event["type"] for each in [read, *map(recorded_readings, FIXTURES)] for event in each["log"]
        }
        assert not (lacking := set(PAYLOAD_TYPES) - stored), lacking
        shutil.copytree(
            lab.folder, fixture, ignore=shutil.ignore_patterns(".*", "site", "cache", "diary.db-*")
        )
        (fixture / "readings.json").write_text(json.dumps(read) + "\n")
