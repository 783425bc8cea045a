"""Every kind of live camera can be watched, whether or not it is being recorded."""

import pytest

from tests.engine.camera.rig import SCENE, content, jpeg_of, mjpeg, shows_the_scene
from tests.support.clips import write_clip
from tests.support.streams import wait_for


class Onlooker(list):
    glance = list.append

    def __bool__(self):
        return True


@pytest.mark.parametrize(
    ("kind", "is_wanted", "is_recorded"),
    [
        ("rtsp", True, True),
        ("long gaps", False, False),
        ("mjpeg", False, False),
        ("snapshot", True, False),
        ("pi", True, True),
        ("pi", False, False),
    ],
)
def test_it_gives_glances_and_still_a_picture(
    camera_at, media, web, fake, tmp_path, request, kind, is_wanted, is_recorded
):
    fake("pi")
    if kind == "long gaps":
        request.addfinalizer(
            media.publish("long", write_clip(tmp_path / "long.mp4", 3, scene=SCENE, gop=30)).stop
        )
    sources = {
        "rtsp": media.rtsp("h265"),
        "long gaps": media.rtsp("long"),
        "mjpeg": web.serve("/video", mjpeg(jpeg_of(SCENE(0)))),
        "snapshot": web.serve("/now.jpg", content(jpeg_of(SCENE(0)), "image/jpeg")),
        "pi": "pi",
    }
    feed = camera_at(sources[kind]).feed(tmp_path / "clips", lambda: is_wanted, glances := Onlooker())
    feed.start()
    try:
        wait_for(lambda: glances[1:], 30)
        feed.cut()
        assert shows_the_scene(feed.grab().jpeg) and bool(feed.take()) == is_recorded and not feed.gaps()
    finally:
        feed.stop()
    assert all(shows_the_scene(each.jpeg) and each.is_recorded == is_recorded for each in glances)
