import pytest

from engine.camera import open_camera
from engine.camera.settings import CameraSettings
from tests.engine.camera.rig import FAKES, LOGIN, SCENE, WebCamera, jpeg_of, last_year
from tests.support.clips import write_clip
from tests.support.streams import PASSWORD, PATIENCE, MediaServer


@pytest.fixture(scope="package")
def media(tmp_path_factory):
    """mediamtx, with the scene live at h264, h265 and open/yard."""
    folder = tmp_path_factory.mktemp("media")
    server = MediaServer(folder)
    h264 = write_clip(folder / "h264.mp4", 1, scene=SCENE, gop=5)
    h265 = write_clip(folder / "h265.mp4", 1, scene=SCENE, gop=5, codec="libx265")
    try:
        with server.publish("h264", h264), server.publish("h265", h265), server.publish("open/yard", h264):
            yield server
    finally:
        server.close()


@pytest.fixture
def web():
    server = WebCamera()
    yield server
    server.close()


@pytest.fixture
def fake(monkeypatch, tmp_path):
    """Puts a stand-in where the reader process will import it."""

    def install(name):
        (tmp_path / "scene.jpg").write_bytes(jpeg_of(SCENE(0)))
        monkeypatch.setenv("FAKE_SCENE", str(tmp_path / "scene.jpg"))
        monkeypatch.setenv("PYTHONPATH", str(FAKES / name))

    return install


@pytest.fixture
def camera_at(tmp_path):
    def make(source, clock=last_year, **keys):
        settings = CameraSettings(source=source, **{"timeout": PATIENCE, **keys})
        return open_camera(settings, {"CAMERA_PASSWORD": PASSWORD, "WEB_PASSWORD": LOGIN[1]}, clock, tmp_path)

    return make


@pytest.fixture
def started(tmp_path):
    feeds = []

    def start(camera, is_wanted=lambda: True, folder=tmp_path / "clips"):
        if feed := camera.feed(folder, is_wanted):
            feeds.append(feed)
            feed.start()
        return feed

    yield start
    for feed in feeds:
        feed.stop()
