import base64
from datetime import date

import httpx

from engine.owner.teaching.slides import teach_slide, words_of
from engine.workbench import figures, footage, labelling, vision
from events.detections import lessons
from tests.support.serving import serving
from tests.support.two_views import LEFT, OWN_MASKS, RIGHT, blacked_out, two_views

JUNE = date(2025, 6, 15)


def sides(address):
    return blacked_out(base64.b64decode(address.partition(",")[2]))


def test_areas_are_saved_in_the_cameras_own_table(lab):
    two_views(lab)
    lab.configure(privacy={"masks": [RIGHT]})
    areas = {"ignore": [RIGHT], "masks": [LEFT]}
    tuned = footage.with_tuning(footage.saved_settings(lab.folder), areas, "coop", sensitivity=2)
    assert "cameras.coop.masks" in footage.save_tuning(lab.folder, tuned, "coop")
    saved = footage.saved_settings(lab.folder)
    assert footage.areas_of(saved, "coop") == areas and saved.keyframes.sensitivity == 2
    assert footage.areas_of(saved, "run") == {"ignore": [], "masks": []}
    assert footage.areas_of(saved) == {"ignore": [], "masks": [RIGHT]}
    assert sides(footage.backdrop(lab.folder, None, "coop")) == "right"  # the editor draws the other


def test_a_camera_of_a_recorders_folder_keeps_its_masks_when_it_gets_a_table(lab):
    lab.configure(camera={"masks": [LEFT]})
    saved = footage.saved_settings(lab.folder)
    tuned = footage.with_tuning(saved, footage.areas_of(saved, "porch") | {"ignore": [RIGHT]}, "porch")
    footage.save_tuning(lab.folder, tuned, "porch")
    assert footage.areas_of(footage.saved_settings(lab.folder), "porch") == {
        "ignore": [RIGHT],
        "masks": [LEFT],
    }


def test_pictures_lessons_and_figures_are_the_chosen_cameras(lab):
    frames = two_views(lab)
    lab.configure(cameras=OWN_MASKS)
    offered = labelling.slides(lab.folder, labelling.LATEST, 1, "run")
    with lab.open() as diary:
        for large in (False, True):
            assert [sides(each["picture"]) for each in labelling.shown(diary, offered, large=large)] == [
                "right"
            ] * 2
        teach_slide(diary, offered[1], [{"kind": "badger", "name": "", "box": None}])
        assert [each.frame for each in lessons(diary.log, "run")] == [frames["run"]]
        assert ["badger" in words_of(diary, name)["kinds"] for name in frames] == [False, True]
    assert labelling.slides(lab.folder, labelling.TAUGHT, 1, "run") == [offered[1]]
    (offer,) = vision.offered_frames(lab.folder, JUNE, 7, "coop")
    assert sides(offer.shot.source) == "left" and offer.caption.endswith("coop")
    lab.run("subject", "add", "Rusty", "--looks", "red", "--at", "2025-06-01")
    lab.run("correct", "sighting", frames["run"], "Rusty")
    tables = [figures.overview(lab.folder, "main", JUNE, 7, name) for name in (None, *frames)]
    assert [each.sightings.is_empty() for each in tables] == [False, True, False]


def test_datasette_has_the_camera_and_its_masks(lab):
    frames = two_views(lab)
    lab.run("subject", "add", "Rusty", "--looks", "red", "--at", "2025-06-01")
    lab.run("correct", "sighting", frames["run"], "Rusty")
    lab.configure(cameras=OWN_MASKS)
    with serving(lab, "serve") as url, httpx.Client(base_url=url, timeout=90) as client:
        for table, in_the_run in (("frames", 2), ("footage", 2), ("visits", 1)):
            facet = client.get(f"/diary/{table}.json").json()["facet_results"]["camera"]
            assert {each["value"]: each["count"] for each in facet["results"]} == {
                "coop": 1,
                "run": in_the_run,
            }
        day = client.get("/diary/day.json?day=2025-06-14&_shape=array").json()
        photos = {
            row["camera"]: client.get(f"/-/media/{row['image']}.jpg").content for row in day if row["image"]
        }
        assert {name: blacked_out(jpeg) for name, jpeg in photos.items()} == {"coop": "left", "run": "right"}
        assert [row["camera"] for row in client.get("/diary/last_seen.json?_shape=array").json()] == ["run"]
        assert "frames?camera=coop" in client.get("/-/entry/1").text
