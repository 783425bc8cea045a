from engine.pipeline.live import quota
from engine.pipeline.live.capturing import take_footage
from engine.pipeline.live.quota import keep_quota, media_size, size_of
from engine.pipeline.live.sources import RECORDINGS
from tests.support import clips


def test_the_oldest_scanned_clips_go_first_then_old_keyframes_that_no_entry_shows(yard, tmp_path):
    lab, diary = yard.lab, yard.start().diary
    folder = lab.folder / RECORDINGS
    folder.mkdir()
    names = [f"20250601T{hour}0000.000Z.mkv" for hour in (10, 11, 12)]
    for place, name in enumerate(names):
        clips.write_clip(folder / name, 8 + place, [clips.Visit(2, 6)])
    take_footage(diary, [folder / name for name in names[:2]])
    owners = lab.still("2025-06-01T07:00")
    take_footage(diary, [owners])

    def keep(size):
        diary.settings = diary.settings.with_changes({"camera": {"quota_gb": size / 1e9}})
        keep_quota(diary)
        return sorted(path.name for path in folder.iterdir())

    images = len(list(lab.folder.glob("media/*/*")))
    assert keep(size_of(folder) + size_of(lab.folder / "media") - 10) == names[1:]
    assert keep(1) == names[2:], "a clip that has not been scanned stays"
    assert len(list(lab.folder.glob("media/*/*"))) == images, "and so do frames that have not been told"

    yard.cycles("a")
    yard.step(days=3)
    assert keep(1) == [] and owners.exists() and lab.events("images.pruned")
    shown = {entry["photo"] for entry in lab.entries()}
    assert None not in shown and all((lab.folder / photo).exists() for photo in shown)
    assert len(list(lab.folder.glob("media/*/*"))) == len(shown)
    for command in (["verify"], ["rebuild"], ["backfill", "--force"], ["redescribe", "--from", "2025-06-01"]):
        lab.run(*command)
    lab.run("branch", "rewrite", "again", "--model", "lab:quill")
    lab.run("branch", "use", "again")


def test_the_size_of_the_media_is_carried_on_until_something_is_deleted(yard, monkeypatch):
    yard.cycles("a")
    diary, media, counted = yard.start().diary, yard.lab.folder / "media", []
    monkeypatch.setattr(quota, "size_of", lambda folder: counted.append(folder) or size_of(folder))
    yard.cycles("b", "c")
    assert media_size(diary) == size_of(media) and media not in counted
    before = size_of(media)
    yard.lab.run("withdraw", "entry", 1, "--delete-image")
    assert media_size(diary) == size_of(media) < before
