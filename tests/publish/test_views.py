"""A site, and its exports, from several cameras."""

import re

from events.payloads.entries import ToldFrame
from events.payloads.footage import SPARE, FrameCaptured
from events.payloads.seeing import FrameDescribed
from tests.publish.book import HOSTILE, Parsed, files_in, jpeg_of
from tests.support.history import hour
from tests.support.two_views import OWN_MASKS, blacked_out, two_views

SIDES = {"coop": "left", "run": "right"}


def words(lab, path):
    return " ".join(Parsed((lab.folder / "site" / path / "index.html").read_text()).text.split())


def told(book, camera, text, role="peak"):
    image = book.log.media.put(jpeg_of(f"{camera} {text}"))
    frame = book.add(FrameCaptured(image=image, width=64, height=36, role=role, camera=camera), hour(9))
    described = book.add(FrameDescribed(frame=frame.position, text=text, model="lab:eyes"))
    return ToldFrame(frame=frame.position, description=described.position)


def test_pages_say_which_view_and_never_a_source(lab):
    two_views(lab)
    lab.configure(cameras={"run": {"source": "rtsp://camera.invalid/run"}})
    lab.run("publish")
    day, entry = words(lab, "days/2025-06-14"), words(lab, "entries/1")
    assert "Hens in the coop 1 visit" in day and "Foxes in the hen run 1 visit" in day
    assert "A fox in the hen run." in day and "pictured in the hen run" in words(lab, "days/2025-06-15")
    assert "9:00 AM in the coop" in entry and "9:00 AM in the hen run" in entry
    assert "In the hen run" in words(lab, "entries/2") and "camera.invalid" not in lab.site_text()


def test_every_published_photo_is_under_its_own_cameras_masks_and_no_others(lab):
    two_views(lab)
    (lab.folder / "blog").mkdir()
    (lab.folder / "blog/hugo.toml").write_text("")
    lab.configure(cameras=OWN_MASKS, hugo={"site": "blog", "build": False})
    lab.run("publish")
    lab.run("export")
    sides = {each["photo"].rpartition("/")[2][:16]: SIDES[each["camera"]] for each in lab.json("frames")}
    for folder, least in (("site", 3), ("blog", 2), ("export", 2)):
        photos = list((lab.folder / folder).rglob("*.jpg"))
        assert len(photos) >= least
        assert all(blacked_out(photo.read_bytes()) == sides[photo.name[:16]] for photo in photos)
    lab.configure(cameras={"run": {"view": "the *orchard*"}})
    lab.run("publish")
    (post,) = (lab.folder / "blog").rglob("entry-2/index.md")
    assert "*In the &#42;orchard&#42;*" in post.read_text()


def test_a_quick_build_follows_a_renamed_view_which_stays_text(book):
    book.entry(
        9, frames=[told(book, "coop", "No animals are here."), told(book, "run", "No animals are out.")]
    )
    book.build()
    assert not re.search("[Ii]n the (coop|run)", book.everything())
    book.choose(views={"coop": "the coop", "run": "the run"})
    book.build(quick=True)
    assert "in the run" in book.page("entries/1")  # one view's empty frame does not stand for another's
    book.choose(views={"coop": HOSTILE, "run": "the orchard"})
    book.build(quick=True)
    assert files_in(book.site) == book.built_afresh()
    assert "in the orchard" in book.page("entries/1") and "<script>alert" not in book.everything()


def test_a_spare_frame_is_never_published(book):
    book.choose(all_frames=True)
    book.entry(9, frames=[told(book, "run", "A neighbour waves.", SPARE), told(book, "run", "A hen.")])
    book.build()
    assert "neighbour" not in book.everything() and len(list(book.site.rglob("*.jpg"))) == 1
