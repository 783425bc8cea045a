"""docs/moving.md, followed from start to finish."""

import json
import shutil
import subprocess

import pytest
import tomlkit

from engine.config.settings_file import parse_settings
from tests.publish.book import Parsed, files_in
from tests.support.checking import judge
from tests.support.lab import draw_still
from tests.support.model_server import tool_call

POST = """+++
date = "2025-05-0{n}T09:00:00-0500"
title = "Day {n}"
cover.image = "/images/{n}.jpg"
+++

![Day {n}](/images/{n}.jpg)

{text}
"""
OLD = [
    "A baker swept her step.",
    "A **trombone** player stood under the lamp.",
    "Two pigeons shared a crust.",
]
COVERS = "{{ range .Site.RegularPages }}{{ .Params.cover.image }} {{ end }}"
SECOND = "2025-05-02_090000_observation_2"


@pytest.fixture
def www(tmp_path):
    return tmp_path / "www"


@pytest.fixture
def hugo(yard, www):
    """The old site and .env, in a folder that is no diary yet. The site is already deployed."""
    if not shutil.which("hugo"):
        pytest.skip("Hugo is not installed")
    folder, hugo = yard.lab.folder, yard.lab.folder / "hugo"
    files = {
        "hugo.toml": "baseURL = '/'\ntheme = 'PaperMod'\n",
        "themes/PaperMod/layouts/_default/single.html": "{{ .Content }}",
        "themes/PaperMod/layouts/_default/list.html": COVERS,
        "content/about.md": "---\ntitle: About\ndate: 2025-04-30\n---\nA robot.\n",
    }
    for n, text in enumerate(OLD, 1):
        files[f"content/posts/2025-05-0{n}_090000_observation_{n}.md"] = POST.format(n=n, text=text)
        draw_still(hugo / f"static/images/{n}.jpg", n)
    for name, text in files.items():
        (hugo / name).parent.mkdir(parents=True, exist_ok=True)
        (hugo / name).write_text(text)
    subprocess.run(["hugo", "--quiet", "--destination", www], cwd=hugo, check=True)
    (folder / "diary.toml").unlink()
    (folder / ".env").write_text(
        f"YOUTUBE_STREAM_URL={yard.lab.settings['camera']['source']}\nMAX_MEMORY_ENTRIES=50\n"
        f"DEPLOY_ENABLED=true\nDEPLOY_DESTINATION={www}\n"
    )
    return hugo


def init(lab):
    """And then names the models on loopback, and switches the weather off."""
    said = lab.run("init", lab.folder, "--preset", "street").stdout
    ours = {table: lab.settings[table] for table in ("models", "providers", "context")}
    lab.settings = tomlkit.parse((lab.folder / "diary.toml").read_text()).unwrap() | ours
    lab.configure()
    return said


def test_the_old_posts_keep_their_addresses_and_the_new_entry_follows_and_recalls_them(
    yard, server, hugo, www
):
    lab, before, posts = yard.lab, files_in(www / "posts"), files_in(hugo / "content")
    said = init(lab)
    assert f"Next: watchbook import {hugo} " in said and "Then: watchbook run" in said
    for warning in ("the narrator is Gasket", "camera.source", "recall only the last 50 entries"):
        assert warning in said
    server.answers["other"] = "Good morning to you."
    lab.server.answers["check"] = judge
    findings = json.loads(lab.run("doctor", "--json", fails=True).stdout)
    failed = {finding["part"]: finding["detail"] for finding in findings if finding["state"] == "failed"}
    assert list(failed) == ["hugo", "deploy"]
    assert "`watchbook import`" in failed["hugo"] and "--overwrite" in failed["deploy"]

    assert 'people = "shown"' in lab.run("import", hugo).stderr
    lab.configure(privacy={"people": "shown"})
    assert len(lab.entries()) == 3 and lab.json("import", hugo)["imported"] == 0
    assert f"Hugo built {hugo / 'public'}" in lab.run("publish", "--overwrite").stdout
    lab.run("doctor")
    draft = "Title: Again\n\nThe ground is bare and the light is even. It puts me in mind of entry 2, and the lamp."
    server.queue("write", tool_call("query_memories", query="trombone"), draft)
    (entry,) = lab.json("observe")["entries"]
    assert entry["number"] == 4 and "stood under the lamp" in server.of("write")[-1].text

    assert posts.items() < files_in(hugo / "content").items()
    after = files_in(www / "posts")
    assert {name for name in after.keys() - before.keys() if name.endswith(".html")} == {"entry-4/index.html"}
    assert all(after[name] == page for name, page in before.items() if "observation" in name)
    page = Parsed(after["entry-4/index.html"].decode())
    assert page.values("href") == [f"/posts/{SECOND}/"]
    assert page.values("src")[0] in (www / "index.html").read_text()  # the theme's list has its cover


def test_an_old_post_that_is_edited_is_not_doubled_and_one_that_is_withdrawn_is_pointed_out(yard, hugo):
    init(lab := yard.lab)
    lab.run("import", hugo)
    post = hugo / f"content/posts/{SECOND}.md"
    post.write_text(post.read_text().replace("Day 2", "Brass").replace("lamp", "awning"))
    lab.run("publish", "--overwrite")
    assert not list(hugo.glob("content/posts/entry-*"))
    assert f"Delete {post}" in lab.run("withdraw", "entry", 2).stderr


def test_a_hugo_site_kept_elsewhere_is_not_replaced_unawares(yard, hugo, tmp_path):
    elsewhere = hugo.rename(tmp_path / "elsewhere")
    init(lab := yard.lab)
    assert f"site = '{elsewhere}' and build = true" in lab.run("import", elsewhere).stderr
    assert "If that is your Hugo site" in lab.run("publish", fails=True).stderr


def test_what_the_env_file_leaves_unsaid_is_as_in_robot_diary(lab, www):
    env = {"DEPLOY_DESTINATION": str(www), "HUGO_SITE_PATH": "./hugo"}
    settings = parse_settings("", lab.folder / "diary.toml", env)
    assert (settings.deploy.enabled, settings.hugo.build) == (False, True)
    (lab.folder / ".env").write_text(f"DEPLOY_DESTINATION={www}\n")
    assert "Deploying is switched off" in lab.run("publish").stdout and not www.exists()
