"""What must be blurred before a photo is published, if it may be published at all."""

import io
import json

from events.detections import detections_in
from events.frames import DESCRIPTION, Frames
from events.kinds import VEHICLE, lineage
from events.log import Log, Row
from events.masks import Box
from events.payloads.detections import Detection
from events.people import is_a_person, people_told_of
from events.visits_vote import area, shared_area
from publish.masthead import Masthead

_UPRIGHT = 1.5  # height to width. Of anyone less so, there is no telling where the head is.
_HEAD = 0.4  # of an upright person, with the shoulders
_MARGIN = 0.15
_EDGE = 0.02
_CELLS = 3  # across a blurred patch, at most


def blurs_for(log: Log, masthead: Masthead, image: str) -> tuple[Box, ...] | None:
    """None if it is not to be published: nothing has checked it, or somebody in it has no box."""
    if not (masthead.photos and masthead.spares_people):
        return () if masthead.photos else None
    frames = Frames(log).showing([image]).rows(f"id, camera, changes, width, height, {DESCRIPTION} AS said")
    each = [_in_frame(log, masthead, frame) for frame in frames]
    checked = [boxes for boxes in each if boxes is not None]
    if not checked or any(boxes is None and frame["said"] for boxes, frame in zip(each, frames, strict=True)):
        return None
    return tuple(dict.fromkeys(_within_the_picture(box) for boxes in checked for box in boxes))


def blurred(jpeg: bytes, boxes: tuple[Box, ...]) -> bytes:
    """Each patch is first cut down to a few cells, so that nothing can be sharpened back."""
    if not boxes:
        return jpeg
    from PIL import Image

    picture = Image.open(io.BytesIO(jpeg)).convert("RGB")
    width, height = picture.size
    for box in sorted(boxes, key=area):
        left, top, right, bottom = int(box[0] * width), int(box[1] * height), box[2] * width, box[3] * height
        patch = picture.crop((left, top, min(width, int(right) + 1), min(height, int(bottom) + 1)))
        cells = patch.resize((_CELLS, _CELLS), Image.Resampling.BOX)
        picture.paste(cells.resize(patch.size, Image.Resampling.BICUBIC), (left, top))
    picture.save(result := io.BytesIO(), "JPEG", quality=92)
    return result.getvalue()


def _in_frame(log: Log, masthead: Masthead, frame: Row) -> list[Box] | None:
    if (found := detections_in(log, [frame["id"]]).get(frame["id"])) is None:
        return None
    people = [each.box for each in found if is_a_person(each.kind)]
    if None in people or _fewest_people(frame["said"]) > len(people):
        return None
    shape = frame["height"] / frame["width"]
    boxes = [_head_of(box, shape) for box in people if box]
    if any(each.by == "owner" for each in found):  # a lesson gives all that is there
        return boxes
    # Among people, and where nothing at all was made out, what moved may be somebody who was missed.
    known = [each.box for each in found if each.box]
    movers = json.loads(frame["changes"] or "[]") if people or not found or _has_traffic(found) else []
    missed = [box for box in movers if sum(shared_area(box, other) for other in known) < 0.6 * area(box)]
    return [*boxes, *map(_widened, missed), *masthead.ignored.of(frame["camera"])]


def _has_traffic(found: list[Detection]) -> bool:
    return any(lineage(each.kind)[-1] == VEHICLE for each in found)


def _fewest_people(description: str) -> int:
    """ "A man and a woman" are two. "A man. The man waves" is one."""
    people = people_told_of(description)
    counts = [each.count or 1 + each.word.endswith(("s", "people", "men", "children")) for each in people]
    by_sentence = [
        sum(each.count or 0 for each in people_told_of(sentence)) for sentence in description.split(".")
    ]
    return max([0, *counts, *by_sentence])


def _head_of(box: Box, shape: float) -> Box:
    """The whole of anyone who sits, bends, is seen from above, or is cut off by the picture's foot."""
    left, top, right, bottom = box
    is_upright = (bottom - top) * shape >= _UPRIGHT * (right - left) and bottom < 1 - _EDGE
    return _widened((left, top, right, top + (bottom - top) * _HEAD) if is_upright else box)


def _widened(box: Box) -> Box:
    left, top, right, bottom = box
    across, down = _MARGIN * (right - left) + _EDGE / 2, _MARGIN * (bottom - top) + _EDGE / 2
    return left - across, top - down, right + across, bottom + down


def _within_the_picture(box: Box) -> Box:
    left, top, right, bottom = (round(min(1.0, max(0.0, edge)), 3) for edge in box)
    return min(left, 0.999), min(top, 0.999), right, bottom
