"""Asks yt-dlp where a page's live stream is. The answer expires, so it is never kept."""

import io
import re
from pathlib import Path

from engine.base.extras import install_command
from engine.camera.interface import CameraError
from engine.camera.process import ReaderMessage
from engine.camera.reader.link import Link
from engine.camera.reader.refusals import ended


def work(link: Link) -> ReaderMessage:
    job = link.job
    try:
        import yt_dlp
    except ImportError:
        raise CameraError(
            f"The camera's address is a web page, which needs yt-dlp. Add it with `{install_command('youtube')}`. "
            "For a camera of your own, give the address of its stream or snapshot instead.",
            "setup",
        ) from None
    fits, hls = f"[height<={job.height}]", "[protocol^=m3u8]"
    options = {
        # A live stream may offer only separate video and sound, and `best` then fails.
        "format": f"bv*{fits}{hls}/bv*{hls}/bv*{fits}/bv*",
        "noplaylist": True,
        "playlist_items": "1",
        "quiet": True,
        "cachedir": False,
        "cookiefile": _cookies(job.cookies),
    }
    try:
        info = yt_dlp.YoutubeDL(options).extract_info(job.address, download=False)
    except yt_dlp.utils.YoutubeDLError as error:
        raise _explained(str(error), job.secrets) from None
    while info and "entries" in info:
        info = next(iter(info["entries"]), None)
    if not info or info.get("live_status") == "is_upcoming":
        raise _not_live()
    # Where a site does not say, an HLS playlist will.
    is_unsaid = info.get("live_status") is None and info.get("protocol", "").startswith("m3u8")
    if info.get("live_status") != "is_live" and not is_unsaid:
        raise ended()
    return {"url": info["url"], "headers": dict(info.get("http_headers") or {})}


def _cookies(path: str | None) -> io.StringIO | None:
    """A copy, since yt-dlp rewrites the file it is given."""
    try:
        return io.StringIO(Path(path).read_text("utf-8-sig", errors="replace")) if path else None
    except OSError as error:
        raise CameraError(
            f"The cookies file cannot be read ({error.strerror}). Check `cookies` under [camera].", "setup"
        ) from None


def _not_live() -> CameraError:
    return CameraError("Nothing is live on the camera's page now. Check it in a browser.", "ended")


def _explained(text: str, secrets: list[str]) -> CameraError:
    if re.search("sign in|(load|format) cookies|cookies file", text, re.IGNORECASE):
        return CameraError(
            "The site asks for a login. Export fresh cookies from your browser in Netscape format, and name "
            "the file as `cookies` under [camera].",
            "setup",
        )
    if "Unsupported URL" in text:
        return CameraError(
            "The camera's address is a web page with no stream in it. Give the address of the stream or "
            "snapshot itself as `source`.",
            "setup",
        )
    if re.search(
        "not currently live|live event (will begin|has ended)|Premieres in|recording is not available", text
    ):
        return _not_live()
    if re.search("rate-limited|captcha|HTTP Error 429", text):
        return CameraError(
            "The site is turning this address away for asking too often. That passes within an hour. If it "
            "keeps on, set `cookies` under [camera]."
        )
    for secret in secrets:
        text = text.replace(secret, "***")
    # It starts with the video's id, and may go on to addresses.
    text = re.sub(r"^.*?ERROR:\S*\s*(\[[\w:]+\] (\S+: )?)?", "", text.partition("\n")[0])
    text = re.sub(r"\S*(://|\?\S+=)\S*|host='[^']*'", "***", text.partition(" (caused by")[0])
    return CameraError(
        f"yt-dlp found no stream ({text[:200]}). If the page plays in a browser, upgrade yt-dlp."
    )
