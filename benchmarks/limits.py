"""Tries each limit through the real command, just under it and far past it, with memory and time capped.

    python -m benchmarks.limits [WORD]...

With words, it runs only the trials that have one in their name. Each trial has a fresh diary with one entry,
which must be there afterwards, in a diary that verifies. Linux only.

A trial has 1 GiB of memory and 60 seconds of CPU (more under the limit, for the day-long clip and the many
files). Under the limit it must work with no warning. Past it, it must name the limit, or for MCP still
answer. Models, feeds and cameras are loopback servers. The baseline replays one small still, the long clip is
a still scene at 320x180, and the many files are small stills.

These are the CPU time and peak memory of the largest process, start-up included, from one run of each on two
busy x86 cores:

    Trial: under, past                                        Under the limit   Past it
    Baseline: nothing large                                   4.1 s, 153 MB
    diary.toml: 255 kB, 1 GB                                  1.4 s, 63 MB      1.2 s, 62 MB
    .env: 255 kB, 1 GB                                        3.5 s, 64 MB      1.4 s, 62 MB
    A template: 255 kB, 1 GB                                  7.1 s, 231 MB     2.4 s, 110 MB
    Templates: 100, 10,000                                    5.2 s, 155 MB     3.0 s, 114 MB
    A template's steps: 990,000, 10 billion                   5.2 s, 153 MB     4.0 s, 150 MB
    A prompt: 990,000 characters, 10 billion                  4.9 s, 159 MB     3.7 s, 150 MB
    A page of the site: 49 million characters, 10 billion     2.5 s, 172 MB     2.1 s, 80 MB
    A style sheet: 5 MB, 1 GB                                 1.9 s, 86 MB      2.1 s, 79 MB
    A picture in pages/: 79 megapixels, 900                   5.7 s, 691 MB     2.2 s, 88 MB
    An imported post: 255 kB, 1 GB                            1.5 s, 72 MB      1.2 s, 68 MB
    Imported front matter of nested aliases: 15 kB, 250 kB    1.2 s, 69 MB      1.3 s, 69 MB
    Imported posts: 20,000, 100,000                           25.4 s, 100 MB    3.3 s, 103 MB
    Imported text: 49 MB, 500 MB                              19.2 s, 212 MB    1.8 s, 69 MB
    An imported photo: 79 megapixels, 900                     2.7 s, 499 MB     1.5 s, 80 MB
    An imported photo: 49 MB, 1 GB                            1.7 s, 117 MB     1.7 s, 69 MB
    A JPEG still: 67 megapixels, 400                          1.6 s, 277 MB     1.1 s, 82 MB
    A PNG still: 16 megapixels, 900                           1.2 s, 157 MB     1.0 s, 84 MB
    A video frame: 8K, 16K                                    1.3 s, 171 MB     1.0 s, 88 MB
    A clip: 24 hours, 250                                     51.2 s, 103 MB    2.5 s, 116 MB
    Files in one run: 100,000, 300,000                        194.1 s, 250 MB   7.2 s, 153 MB
    A model's reply: 99,000 characters, 10 million            9.6 s, 207 MB     5.6 s, 242 MB
    A model's JSON: 20 levels, 40,000                         4.8 s, 155 MB     4.5 s, 154 MB
    A model server's response: 15 MB, 2 GB                    4.9 s, 165 MB     4.4 s, 168 MB
    A feed: 2.9 MB, 2 GB                                      4.0 s, 106 MB     1.5 s, 80 MB
    A web camera's snapshot: 31 MB, 2 GB                      3.5 s, 118 MB     2.9 s, 110 MB
    A note: 1,000 characters, 100,000                         1.3 s, 63 MB      1.1 s, 66 MB
    A question: 1,000 characters, 100,000                     1.3 s, 66 MB      1.4 s, 68 MB
    An MCP query: 1,000 characters, 20 million                3.7 s, 104 MB     3.6 s, 173 MB
"""

import io
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import threading
import zlib
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import av
from PIL import Image

from tests.support.lab import WATCHBOOK, Lab, draw_still
from tests.support.model_server import ModelServer, completion

MEMORY = 2**30
SECONDS = 60  # of CPU, for each process
GB = 10**9
# Apart from this process, whose own size a child would report as its peak.
CAPPED = """
import os, resource, subprocess, sys
memory, seconds, report, *command = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_DATA, (int(memory),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (int(seconds),) * 2)
_, status, used = os.wait4(subprocess.Popen(command).pid, 0)
open(report, "w").write(f"{used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""
TRIALS = []


def trial(name, under, past, refusal, seconds=SECONDS):
    """The function makes input of a size, and returns the command that reads it."""
    return lambda make: TRIALS.append((name, make, under, past, refusal, seconds))


def padded(path, size, start=b"", filler=b" "):
    """A large file is mostly a hole, to spare the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(start + filler * ((min(size, 5 * 10**6) - len(start)) // len(filler)))
    if size > 5 * 10**6:
        os.truncate(path, size)
    return path


def served(start, size):
    """The address of a loopback server that sends `start`, padded with spaces, and states no length."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response(200)
            self.send_header("content-type", "image/jpeg" if start[0] == 0xFF else "application/json")
            self.end_headers()
            self.wfile.write(start)
            for _ in range(size // 100_000):
                self.wfile.write(b" " * 100_000)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.handle_error = lambda *_: None  # the client is meant to hang up
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/v1"


def png(path, side):
    """Written a row at a time, as the largest would not fit in memory."""
    packer, row = zlib.compressobj(1), b"\0" + b"\x80\x90\x70" * side
    pixels = b"".join(packer.compress(row) for _ in range(side)) + packer.flush()
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT" + pixels, b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return padded(path, 0, b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def clip(path, codec, size, frames, seconds_apart):
    """One grey I-frame, over and over."""
    with av.open(str(path), "w") as container:
        form = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        options = {"preset": "ultrafast", "tune": "zerolatency"} if codec == "libx264" else {}
        stream = container.add_stream(codec, 1, options, width=size[0], height=size[1], pix_fmt=form)
        frame = av.VideoFrame(*size, form)
        for plane in frame.planes:
            plane.update(b"\x80" * plane.buffer_size)
        (first,) = [*stream.encode(frame), *stream.encode()]
        for number in range(frames):
            packet = av.Packet(bytes(first))
            packet.stream, packet.time_base, packet.is_keyframe = stream, first.time_base, True
            packet.pts = packet.dts = number * seconds_apart
            container.mux(packet)
    return path


def post(lab, front="", day="2025-06-14"):
    return padded(lab.footage / f"{day}.md", 0, f"---\n{front}\n---\nThe hens dusted.".encode())


def words(characters):
    return " ".join(f"Hen {number}." for number in range(characters // 5))[:characters].strip()


def replay(lab):
    return ["replay", lab.still("2025-06-14T09:00")]


@trial("Baseline: nothing large", 0, None, "")
def _(lab, size):
    return replay(lab)


@trial("diary.toml: 255 kB, 1 GB", 255_000, GB, "limit of 256 kB")
def _(lab, size):
    path = lab.folder / "diary.toml"
    padded(path, size, path.read_bytes(), b"# Hens\n")
    return ["entries"]


@trial(".env: 255 kB, 1 GB", 255_000, GB, "limit of 256 kB")
def _(lab, size):
    padded(lab.folder / ".env", size, filler=b"HEN=${HOME}\n")
    return ["entries"]


@trial("A template: 255 kB, 1 GB", 255_000, GB, "limit of 256 kB")
def _(lab, size):
    padded(lab.folder / "prompts/system.j2", size, b"Be dry.", b"{% if place %}{% endif %}\n")
    return replay(lab)


@trial("Templates: 100, 10,000", 100, 10_000, "more than 100 files")
def _(lab, size):
    (lab.folder / "prompts/write.j2").unlink()
    for number in range(1, size):
        lab.edit_prompt(f"part{number}.j2", "Be dry.")
    lab.edit_prompt("system.j2", "".join(f"{{% include 'part{number}.j2' %}}" for number in range(1, 100)))
    return replay(lab)


@trial("A template's steps: 990,000, 10 billion", 990, 100_000, "1,000,000 steps")
def _(lab, size):
    loops = f"{{% for a in range({size}) %}}{{% for b in range({size}) %}}{{% endfor %}}{{% endfor %}}"
    lab.edit_prompt("system.j2", f"Be dry.{loops}")
    return replay(lab)


@trial("A prompt: 990,000 characters, 10 billion", 10, 100_000, "1,000,000 characters")
def _(lab, size):
    lab.configure(providers={"lab": {"context_tokens": 10**6}})
    lab.edit_prompt("system.j2", f"{{% for a in range({size}) %}}{words(99_000)}{{% endfor %}}")
    return replay(lab)


@trial("A page of the site: 49 million characters, 10 billion", 490, 100_000, "50,000,000 characters")
def _(lab, size):
    loop = f"{{% for a in range({size}) %}}{words(100_000)}{{% endfor %}}"
    padded(lab.folder / "templates/about.html", 0, loop.encode())
    return ["publish"]


@trial("A style sheet: 5 MB, 1 GB", 5 * 10**6, GB, "limit of 5 MB")
def _(lab, size):
    padded(lab.folder / "templates/custom.css", size)
    return ["publish"]


@trial("A picture in pages/: 79 megapixels, 900", 8900, 30_000, "80 megapixels")
def _(lab, size):
    png(lab.folder / "pages/hens.png", size)
    padded(lab.folder / "pages/about.md", 0, b"![Hens](hens.png)")
    return ["publish"]


@trial("An imported post: 255 kB, 1 GB", 255_000, GB, "limit of 256 kB")
def _(lab, size):
    return ["import", padded(lab.footage / "2025-06-14.md", size, words(255_000).encode())]


@trial("Imported front matter of nested aliases: 15 kB, 250 kB", 230, 3300, "16,000 characters")
def _(lab, size):
    levels = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 8)}]" for n in range(size)]
    return ["import", post(lab, "\n".join(["a0: &a0 hen", *levels, f"tags: *a{size}"]))]


@trial("Imported posts: 20,000, 100,000", 20_000, 100_000, "20,000 Markdown files")
def _(lab, size):
    for number in range(size):
        post(lab, day=f"{datetime(2010, 1, 1) + timedelta(hours=number):%Y-%m-%d_%H%M%S}")  # noqa: DTZ001
    return ["import", lab.footage]


@trial("Imported text: 49 MB, 500 MB", 196, 2000, "50 MB")
def _(lab, size):
    text = words(250_000)
    for number in range(size):
        padded(
            lab.footage / f"2025-06-14_00{number // 60:02}{number % 60:02}.md", 0, f"{number} {text}".encode()
        )
    return ["import", lab.footage]


@trial("An imported photo: 79 megapixels, 900", 8900, 30_000, "80 megapixels")
def _(lab, size):
    png(lab.footage / "hens.png", size)
    return ["import", post(lab, "photo: hens.png")]


@trial("An imported photo: 49 MB, 1 GB", 49 * 10**6, GB, "50 MB")
def _(lab, size):
    os.truncate(draw_still(lab.footage / "hens.jpg", 1), size)
    return ["import", post(lab, "photo: hens.jpg")]


@trial("A JPEG still: 67 megapixels, 400", 8192, 20_000, "67.megapixel")
def _(lab, size):
    path = lab.still("2025-06-14T09:00")
    Image.new("RGB" if size < 10_000 else "L", (size, size), "grey").save(path, progressive=size < 10_000)
    return ["scan", path]


@trial("A PNG still: 16 megapixels, 900", 4096, 30_000, "megapixel")
def _(lab, size):
    return ["scan", png(lab.footage / "20250614_090000.png", size)]


@trial("A video frame: 8K, 16K", 1, 2, "35.megapixel")
def _(lab, size):
    codec = "libx264" if size == 1 else "mjpeg"
    return ["scan", clip(lab.folder / "20250614_090000.mkv", codec, (7680 * size, 4320 * size), 5, 1)]


@trial("A clip: 24 hours, 250", 24, 250, "25 hours", seconds=600)
def _(lab, size):
    return ["scan", clip(lab.folder / "20250614_090000.mp4", "libx264", (320, 180), size * 1800, 2)]


@trial("Files in one run: 100,000, 300,000", 100_000, 300_000, "100,000 files", seconds=1200)
def _(lab, size):
    for number in range(size):
        moment = datetime(2025, 1, 1) + timedelta(minutes=number)  # noqa: DTZ001
        path = lab.footage / f"{moment:%Y-%m-%d/%H-%M-%S}.jpg"
        if number % 1440 == 0:
            first = draw_still(path, 1)
        else:
            path.hardlink_to(first)
    return ["scan", lab.footage, "--workers", "1"]


@trial("A model's reply: 99,000 characters, 10 million", 99_000, 10**7, "100,000 characters")
def _(lab, size):
    lab.configure(providers={"lab": {"context_tokens": 10**6}})
    lab.server.answers["write"] = f"Title: Hens\n\n{words(size)}"
    return replay(lab)


@trial("A model's JSON: 20 levels, 40,000", 19, 40_000, "20 deep")
def _(lab, size):
    lab.server.answers["reflect"] = f'{{"mood": "calm", "photo": 1, "more": {"[" * size}{"]" * size}}}'
    return replay(lab)


@trial("A model server's response: 15 MB, 2 GB", 15 * 10**6, 2 * GB, "16,000,000 bytes")
def _(lab, size):
    body = json.dumps(completion("A hen stands by the gate. The ground is bare.")[1]).encode()
    lab.configure(models={"vision": "big:eyes"}, providers={"big": {"base_url": served(body, size)}})
    return replay(lab)


@trial("A feed: 2.9 MB, 2 GB", 0, 2 * GB, "limit of 3 MB")
def _(lab, size):
    items = "".join(f"<item><title>{n} {words(70)}</title></item>" for n in range(26_000))
    feed = f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>'
    lab.configure(context={"news": served(feed.encode(), size), "news_share": 1})
    return ["context"]


@trial("A web camera's snapshot: 31 MB, 2 GB", 31 * 10**6, 2 * GB, "32 MB")
def _(lab, size):
    jpeg = io.BytesIO()
    Image.effect_noise((1920, 1080), 40).save(jpeg, "JPEG")
    lab.configure(camera={"source": served(jpeg.getvalue(), size - jpeg.tell())})
    return ["observe", "--dry-run"]


@trial("A note: 1,000 characters, 100,000", 1000, 100_000, "1,?000 characters")
def _(lab, size):
    return ["note", words(size)]


@trial("A question: 1,000 characters, 100,000", 1000, 100_000, "1,000 characters")
def _(lab, size):
    lab.server.answers["other"] = "The hens dusted (entry 1)."
    return ["ask", ("hens today " * size)[:size]]


@trial("An MCP query: 1,000 characters, 20 million", 1000, 2 * 10**7, "The hens dusted")
def _(lab, size):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    query = {"name": "query_memories", "arguments": {"query": "hens dust " * (size // 10)}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": query},
    ]
    lab.typed = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    return ["mcp"]


def run_capped(lab, arguments, seconds):
    report = lab.folder.parent / "used"
    command = [sys.executable, "-c", CAPPED, MEMORY, seconds, report, *WATCHBOOK, *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    environment = os.environ | {"WATCHBOOK_DIARY": str(lab.folder)}
    with subprocess.Popen(list(map(str, command)), env=environment, **pipes) as process:
        output = ""
        if typed := getattr(lab, "typed", ""):  # a server that sees its input end does not answer
            process.stdin.write(typed)
            process.stdin.flush()
            output = process.stdout.readline() + process.stdout.readline()
        output += process.communicate(timeout=10 * seconds)[0]
    return process.returncode, output, *map(float, report.read_text().split())


def attempt(make, size, refusal, seconds):
    """With no `refusal`, it must work without a complaint."""
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder), ModelServer(), models={"checker": "off"})
        lab.server.expect(*lab.server.answers)
        first = post(lab, day="2001-01-01")
        lab.run("import", first)
        first.unlink()
        status, output, cpu, megabytes = run_capped(lab, make(lab, size), seconds)
        lab.configure()
        (lab.folder / ".env").unlink(missing_ok=True)
        lab.run("verify")
        assert lab.entries()[0]["text"] == "The hens dusted."
        lab.server.close()
    complaint = re.search("Warning|Skipped|left out|limit", output)
    is_right = (
        re.search(refusal, output) and "Traceback" not in output if refusal else not (status or complaint)
    )
    return f"{cpu:.1f} s, {megabytes:.0f} MB" + ("" if is_right else f" FAILED ({status}): {output[-300:]!r}")


def main():
    print("| Trial: under, past | Under the limit | Past it |\n|---|---|---|")
    failed = False
    for name, make, under, past, refusal, seconds in TRIALS:
        if any(word.lower() in name.lower() for word in sys.argv[1:] or [""]):
            cells = [
                attempt(make, under, None, seconds),
                attempt(make, past, refusal, SECONDS) if past else "",
            ]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
            failed |= "FAILED" in "".join(cells)
    sys.exit(failed)


if __name__ == "__main__":
    main()
