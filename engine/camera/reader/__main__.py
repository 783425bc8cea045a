"""Does one job. Each kind of camera imports only what it needs."""

import sys

from engine.camera.interface import CameraError
from engine.camera.process import Message
from engine.camera.reader.link import Link, error_message, picture_message

MAX_MEMORY = 768 * 2**20


def work(link: Link) -> Message:
    job = link.job
    if job.task == "resolve":
        from engine.camera.reader.pages import resolve

        return resolve(job)
    if job.kind == "pi":
        from engine.camera.reader import pi

        return pi.record(link) if job.task == "record" else picture_message(pi.grab(job))
    if job.kind == "folder":
        from engine.camera.reader.folder import newest_picture

        return newest_picture(job, link.now())
    if job.kind == "usb":
        from engine.camera.reader import usb

        return picture_message(usb.grab(job))
    _limit_memory()
    if job.kind == "rtsp":
        from engine.camera.reader.streams import open_rtsp

        kind, stream = "rtsp", open_rtsp(job)
    else:
        from engine.camera.reader.web import Web

        web = Web(job)
        kind = web.kind
        if job.task == "identify" or (kind == "snapshot" and job.task == "record"):
            return {"source": kind}
        if kind == "snapshot":
            return {"source": kind} | picture_message(web.snapshot())
        stream = web.stream()
    if job.task == "record":
        from engine.camera.reader.copying import record

        record(stream, link)
    return {"source": kind} | picture_message(stream.grab())


def _limit_memory() -> None:
    """FFmpeg buffers whatever a peer sends, such as a playlist or a frame that never ends."""
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, hard))


def main() -> None:
    sys.modules["httpx._main"] = None  # type: ignore[assignment]  # Its optional command line is half its weight.
    link = Link()
    try:
        answer = work(link)
    except CameraError as error:
        answer = error_message(error)
    except Exception as error:  # Its text may hold the address.
        answer = error_message(CameraError(f"Reading the camera failed with {type(error).__name__}."))
    link.send(answer)
    link.leave()


if __name__ == "__main__":
    main()
