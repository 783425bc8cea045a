"""The watch on two cameras, in this process, by a clock that the test moves. A red square is a fox."""

import io
from datetime import timedelta

from PIL import Image

from engine.camera import Glance
from engine.watch.post import Detectors, WatchPost
from engine.watch.telling import Teller
from tests.support.clips import RED, WHITE, Visit, share_of
from tests.support.clips import yard as scene


def what_is_there(call):
    shown = [name for name, colour in (("fox", RED), ("hen", WHITE)) if share_of(colour, call.image) > 0.01]
    return {
        "things": [
            {"bbox_2d": [200, 400, 400, 700], "kind": "animal", "label": name, "sure": True} for name in shown
        ]
    }


def fox(start, end):
    return Visit(start, end, RED)


def hen(start, end):
    return Visit(start, end, WHITE, at=(0.9, 0.2), to=(0.1, 0.3))


def glance_at(visits, second, now, seed, is_recorded=True):
    Image.fromarray(scene(visits, seed=seed)(second)).save(jpeg := io.BytesIO(), "JPEG")
    return Glance(jpeg.getvalue(), now, is_recorded)


class Vigil:
    def __init__(self, yard):
        self.yard, self.lab, self.server, self.seconds, self.diary = yard, yard.lab, yard.server, 0, None
        self.server.answers["detect"] = what_is_there
        self.lab.settings.pop("camera")
        self.lab.configure(
            cameras={"coop": {}, "run": {}}, models={"detector": "vision"}, alerts={"watch_for": ["a fox"]}
        )

    def start(self):
        self.diary = self.lab.open(clock=lambda: self.yard.now)
        detectors = Detectors(self.diary, lambda: self.seconds)
        self.posts = {name: WatchPost(self.diary, name, detectors) for name in ("coop", "run")}
        troubles = lambda: [alert for post in self.posts.values() for alert in post.troubles()]  # noqa: E731
        self.teller = Teller(self.diary, troubles, lambda: self.seconds)
        return self

    def watch(self, seconds, *, asks=("detect",), is_recorded=True, every=1, **visits):
        """Each camera that is named shows those visits, timed from now."""
        if not self.diary:
            self.start()
        with self.server.expecting(*asks):
            for second in range(0, seconds, every):
                for name, own in visits.items():
                    self.posts[name].offer(glance_at(own, second, self.yard.now, len(name), is_recorded))
                for post in self.posts.values():
                    post.step()
                self.teller.step()
                self.seconds, self.yard.now = self.seconds + every, self.yard.now + timedelta(seconds=every)
        return self.yard.alerts
