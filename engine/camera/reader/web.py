"""An http(s) source. Its response says what it is: a snapshot, MJPEG, HLS, other video or a page."""

import io
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING

import httpx

from engine.camera.interface import CameraError
from engine.camera.kinds import RESOLVER
from engine.camera.process import ReaderJob, ReaderMessage, run_job
from engine.camera.reader import complaints
from engine.camera.reader.challenges import keep_only_digest, login_for
from engine.camera.reader.freshness import freshness_limit, held_back, stale, stated_age
from engine.camera.reader.link import Link, picture_message
from engine.camera.reader.mjpeg import JpegFinder, WellFramed
from engine.camera.reader.playlists import live_playlist
from engine.camera.reader.polling import poll
from engine.camera.reader.refusals import ended, refusal
from engine.camera.reader.replies import CameraReply, explained, kind_of

if TYPE_CHECKING:
    from engine.camera.reader.streams import LiveStream

MAX_PLAYLIST_BYTES = 16 * 10**6  # YouTube lists hours of segments.
_MAX_REDIRECTS = 5
_SECOND_LOOK = 2.0  # Seconds in which a live picture will have changed.
_PRESENT = 60.0  # A picture no older than this is dated by its arrival.


def work(link: Link) -> ReaderMessage:
    web, task = _Web(link.job), link.job.task
    answer = {"source": web.kind}
    if web.kind == "snapshot" and link.job.glances:
        poll(link, web.next_picture)
    if task == "identify" or (web.kind == "snapshot" and task == "record"):
        return answer
    if web.kind == "snapshot":
        jpeg, age = web.snapshot()
        return answer | picture_message(jpeg) | ({"taken_at": link.now() - age} if age > _PRESENT else {})
    from engine.camera.reader.copying import grab_or_record

    return answer | grab_or_record(web.stream(), link)


class _Web:
    def __init__(self, job: ReaderJob) -> None:
        self._job = job
        self._home = httpx.URL(job.address)
        # No timeout, since the engine times us.
        self._client = httpx.Client(
            timeout=None, headers={"Cache-Control": "no-cache"}, event_hooks={"response": [keep_only_digest]}
        )
        self._auth: httpx.Auth | None = None
        self.kind = job.kind
        if job.kind != "youtube":
            self._body = self._get(self._home)
            self.kind = self._kind()

    def snapshot(self) -> tuple[bytes, float]:
        """And its age in seconds."""
        from engine.camera.reader.pictures import jpeg_of_file

        picture = self._body.picture()
        for _ in range(held_back(self._body.response.headers)):
            picture = self._another()
        age = stated_age(self._body.response.headers)
        if age > freshness_limit(self._job):
            # Some cameras put one fixed date on every picture.
            time.sleep(min(_SECOND_LOOK, self._job.timeout / 4))
            earlier, picture, age = picture, self._another(), stated_age(self._body.response.headers)
            if picture == earlier and age > freshness_limit(self._job):
                raise stale(age)
            age = 0
        return jpeg_of_file(io.BytesIO(picture), self._job.aspect), age

    def next_picture(self) -> bytes:
        self._body.response.close()
        self._body = self._get(self._home)
        self._kind()
        return self.snapshot()[0]

    def _another(self) -> bytes:
        self._body.response.close()
        self._body = self._get(self._home)
        self._kind()  # It may have turned to complaining.
        return self._body.picture()

    def _kind(self) -> str:
        kind = kind_of(self._body)
        if kind == "text" and (error := self._complaint(self._body.peek(complaints.MAX_BYTES))):
            raise error
        return "page" if kind == "text" else kind

    def _complaint(self, reply: bytes) -> CameraError | None:
        path = self._home.path if len(self._home.path) > 1 else ""
        return complaints.complaint(reply, [*self._job.secrets, self._home.host, path])

    def _pictures(self) -> Iterator[bytes]:
        """Of an MJPEG stream."""
        finder = JpegFinder(self._body.read, self._body.next_frame)
        pictures = islice(finder, held_back(self._body.response.headers), None)
        if first := next(pictures, None):
            return chain([first], pictures)
        words = re.sub(rb"(?im)^(--|content-).*", b"", finder.preamble).strip()
        error = self._complaint(words) if words and complaints.is_text(words) else None
        raise error or CameraError("The stream ended with no JPEG in it. Check the address in `source`.")

    def stream(self) -> "LiveStream":
        from engine.camera.reader.streams import LiveStream

        kind, headers = self.kind, {}
        if kind in ("youtube", "page"):
            # In a process of its own, so that a day's recording does not hold yt-dlp in memory.
            found = run_job(replace(self._job, reader=RESOLVER), self._job.timeout)
            headers = found["headers"]
            self._client.headers.update(headers)
            self._body = self._get(httpx.URL(found["url"]))
            kind = self._kind()
        response = self._body.response
        if kind == "hls":
            text = self._body.whole(MAX_PLAYLIST_BYTES).decode(errors="replace")
            url = live_playlist(response.url, text, self._text, self._job.height)
            options = {
                "protocol_whitelist": "http,https,tcp,tls,crypto,httpproxy",  # A playlist may name no files.
                "live_start_index": "-1",
                "extension_picky": "0",
            }
            if headers:  # FFmpeg makes a blank line of none, which cuts off its own login.
                options["headers"] = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
            if self._is_home(url):
                url = url.copy_with(userinfo=self._home.userinfo)
            return LiveStream(str(url), self._job, "hls", options)
        if kind == "mjpeg":
            return LiveStream(WellFramed(self._pictures()), self._job, "mpjpeg", {"probesize": "32"})
        if kind == "video" and "content-length" not in response.headers:
            options = {"format_whitelist": "mpegts,flv,matroska,mov"}
            return LiveStream(self._body, self._job, None, options, self._body.next_frame)
        raise ended()

    def _text(self, url: httpx.URL) -> tuple[httpx.URL, str]:
        body = self._get(url)
        return body.response.url, body.whole(MAX_PLAYLIST_BYTES).decode(errors="replace")

    def _get(self, url: httpx.URL) -> CameraReply:
        """Follows redirects itself: httpx would read their bodies, however long."""
        for _ in range(_MAX_REDIRECTS + 2):
            is_home = self._is_home(url)
            with explained():
                request = self._client.build_request("GET", url.copy_with(userinfo=b""))
                response = self._client.send(request, stream=True, auth=self._auth if is_home else None)
            if response.is_success:
                return CameraReply(response)
            response.close()
            if response.next_request:
                url = response.next_request.url
            elif response.status_code == 401 and is_home and self._home.userinfo and not self._auth:
                # Only once asked, so that a camera which takes digest never gets the password itself.
                self._auth = login_for(response, self._home)
            else:
                raise refusal(response.status_code)
        raise CameraError("The camera's address keeps redirecting. Check it in `source`.", "setup")

    def _is_home(self, url: httpx.URL) -> bool:
        """Whether the login belongs to this address."""
        home = self._home
        is_upgrade = (home.scheme, home.port, url.scheme, url.port) == ("http", None, "https", None)
        return url.host == home.host and (is_upgrade or (url.scheme, url.port) == (home.scheme, home.port))
