"""Stands in for YouTube's extractor, on loopback. The rest of yt-dlp is real."""

from yt_dlp.extractor.common import InfoExtractor
from yt_dlp.utils import ExtractorError


class LocalTubeIE(InfoExtractor):
    _VALID_URL = r"(?P<site>http://127\.0\.0\.1:\d+)/watch\?v=(?P<id>\w+)"

    def _real_extract(self, url):
        site, video = self._match_valid_url(url).group("site", "id")
        player = self._download_json(f"{site}/player", video)
        if "error" in player:
            raise ExtractorError(player["error"], expected=True)
        hls = {"protocol": "m3u8_native", "ext": "mp4"}
        formats = [  # Video and sound only come apart, as on a live stream.
            hls | {"url": f"{site}/sound.m3u8", "vcodec": "none", "acodec": "mp4a"},
            hls | {"url": player["url"], "vcodec": "avc1", "acodec": "none", "height": 720},
            hls | {"url": f"{site}/4k.m3u8", "vcodec": "avc1", "acodec": "none", "height": 2160},
        ]
        return {"id": video, "title": "A yard", "live_status": player["live_status"], "formats": formats}
