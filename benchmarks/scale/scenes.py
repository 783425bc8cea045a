"""Drawings of a yard, for the generated diaries and their cameras."""

import io
import random
from dataclasses import dataclass

from PIL import Image, ImageDraw

from events.masks import Box

CAMERAS = ("coop", "run")
WIDTH, HEIGHT = 640, 360
HENS = {"Rusty": ("brown", "#a5572b"), "Ink": ("black", "#24242b"), "Pearl": ("white", "#f6f1e6")}
VISITORS = {"red fox": "#d9662a", "grey cat": "#8b8f98", "black dog": "#33302e", "brown rabbit": "#8d6b4a"}
DOINGS = ["pecks at the ground", "stands by the feeder", "scratches in the straw", "preens one wing"]
PLACES = ["near the ramp", "along the fence", "in the open", "beside the water"]


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    sentences: list[str]
    hens: list[str]
    visitor: str | None
    boxes: dict[str, Box]  # of each hen, and of the visitor


def is_night(jpeg: bytes) -> bool:
    return Image.open(io.BytesIO(jpeg)).convert("L").getpixel((0, 0)) < 128


def draw_scene(seed: int, *, night: bool = False) -> Scene:
    """A yard with some hens in it by day, now and then a visitor, and a description that is true of it."""
    dice = random.Random(seed)
    hens, visitor = [] if night else dice.sample(list(HENS), dice.randint(1, 3)), None
    sky = "#202838" if night else dice.choice(["#cfe6f2", "#dfe7ea", "#f4e3c3"])
    picture = Image.new("RGB", (WIDTH * 2, HEIGHT * 2), sky)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 300, 1280, 720), "#8fae68")
    pen.ellipse((150, 430, 1250, 760), "#c9b285")
    for x in range(0, 1280, 46):
        pen.rectangle((x, 210, x + 32, 330), "#d9c7a3")
    pen.rectangle((70, 170, 350, 410), "#a8402f")
    pen.polygon([(40, 175), (210, 60), (380, 175)], "#5b4636")
    pen.rectangle((175, 290, 250, 410), "#3b2a20")
    pen.polygon([(175, 410), (250, 410), (330, 500), (240, 500)], "#9a7b52")
    boxes = {}
    if seed % 12 == 0 and not night:
        visitor = dice.choice(list(VISITORS))
        x, coat = dice.randint(600, 1000), VISITORS[visitor]
        boxes[visitor] = _box(x - 70, 275, x + 185, 420)
        for box in ((0, 330, 150, 390), (125, 300, 185, 352), (-70, 335, 15, 365)):
            pen.ellipse((x + box[0], box[1], x + box[2], box[3]), coat)
        pen.polygon([(x + 135, 315), (x + 145, 275), (x + 165, 308)], coat)
        for leg in (20, 115):
            pen.rectangle((x + leg, 370, x + leg + 14, 420), coat)
    for name, x in zip(hens, dice.sample(range(380, 1100, 170), len(hens)), strict=True):
        y, coat = dice.randint(470, 590), HENS[name][1]
        boxes[name] = _box(x - 25, y - 48, x + 155, y + 112)
        for leg in (45, 70):
            pen.line((x + leg, y + 70, x + leg, y + 112), "#d89a2b", 6)
        pen.polygon([(x + 20, y + 45), (x - 25, y - 20), (x + 45, y + 10)], coat)
        pen.ellipse((x, y, x + 120, y + 85), coat)
        pen.ellipse((x + 98, y - 48, x + 124, y - 22), "#cf2f2a")
        pen.ellipse((x + 85, y - 35, x + 135, y + 25), coat)
        pen.polygon([(x + 130, y - 16), (x + 155, y - 6), (x + 131, y + 2)], "#e8a92e")
    jpeg = io.BytesIO()
    picture.reduce(2).save(jpeg, "JPEG", quality=85)
    sentences = [f"A {visitor} stands by the fence."] if visitor else []
    sentences += [f"A {HENS[name][0]} hen {dice.choice(DOINGS)} {dice.choice(PLACES)}." for name in hens]
    return Scene(jpeg.getvalue(), [*sentences, "The coop door is open."], hens, visitor, boxes)


def _box(left: int, top: int, right: int, bottom: int) -> Box:
    return round(left / 1280, 3), round(top / 720, 3), round(right / 1280, 3), round(bottom / 720, 3)
