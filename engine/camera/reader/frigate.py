"""The latest picture of one of Frigate's cameras."""

import io

from engine.camera.frigate_api import FrigateApi
from engine.camera.process import ReaderMessage
from engine.camera.reader.link import Link, picture_message
from engine.camera.reader.pictures import jpeg_of_file


def work(link: Link) -> ReaderMessage:
    with FrigateApi(link.job.address, link.job.timeout) as frigate:
        picture = frigate.latest(frigate.setup())
    return picture_message(jpeg_of_file(io.BytesIO(picture), link.job.aspect))
