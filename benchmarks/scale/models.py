"""Scripted models and a receiver of alerts, on loopback. They run in another process, so they cost no time."""

import random

from benchmarks.scale.scenes import DOINGS, HENS, PLACES, is_night
from tests.support.model_server import USUAL, ModelServer, tool_call
from tests.support.yard import Loopback


def describe(call):
    dice = random.Random(call.mark)
    hens = [f"A {HENS[name][0]} hen {dice.choice(DOINGS)} {dice.choice(PLACES)}." for name in HENS]
    return " ".join([*hens, "The coop door is open."])


def detect(call):
    if is_night(call.image):
        return {"things": []}
    left = random.Random(call.mark).randrange(100, 300)
    boxes = [[left + 200 * n, 600, left + 200 * n + 140, 850] for n in range(len(HENS))]
    return {"things": [{"bbox_2d": box, "kind": "bird", "label": "hen", "sure": True} for box in boxes]}


def write(call):
    """A writer with tools searches once, for words that are in most entries."""
    if call.body.get("tools") and call.body["messages"][-1]["role"] != "tool":
        return tool_call("query_memories", query=f"hen {random.Random(call.mark).choice(PLACES)}")
    return USUAL["write"](call)


def keep(call):
    seen = [{"photo": 1, "who": [name], "sure": True} for name in HENS]
    return {"sightings": seen} if "sightings" in call.schema["properties"] else {}


ANSWERS = {"describe": describe, "detect": detect, "write": write, "keep": keep}


def serve() -> tuple[str, str]:
    """Returns the two addresses, which answer until this process ends."""
    server = ModelServer()
    server.answers |= ANSWERS
    server.expect(*server.answers)
    return server.url, f"json://{Loopback(lambda: None).address}/"
