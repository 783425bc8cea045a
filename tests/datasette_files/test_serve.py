import httpx
import yaml

from engine.bundled_files import bundled
from tests.support.serving import serving

HOSTILE = "<script>alert(1)</script> A cat sits."


def test_datasette_shows_the_live_log_and_changes_nothing(lab, server):
    server.queue("describe", HOSTILE)
    lab.tell("2025-06-14T09:00")
    described = yaml.safe_load((bundled("datasette") / "metadata.yaml").read_text())["databases"]["diary"]
    with serving(lab, "serve") as url, httpx.Client(base_url=url, timeout=60) as client:
        lab.tell("2025-06-15T09:00")
        journal = client.get("/diary/journal.json?_shape=array").json()
        assert [row["title"] for row in journal[::-1]] == [entry["title"] for entry in lab.entries()]

        for name in ["", *described["tables"], *described["queries"]]:
            page = client.get(f"/diary/{name}".rstrip("/"))
            assert page.status_code == 200 and "<script>alert" not in page.text, name
        assert "/diary/entries_rows" not in client.get("/diary").text

        photo = f"/-/media/{journal[0]['image']}.jpg"
        assert f'<img src="{photo}"' in client.get("/diary/journal").text
        assert client.get(photo).content == (lab.folder / lab.entries()[1]["photo"]).read_bytes()
        assert client.get(f"/-/media/{'0' * 64}.jpg").status_code == 404
        assert client.get("/-/media/..%2Fdiary.toml", follow_redirects=True).status_code == 404
        assert client.get("/diary.json", params={"sql": "delete from entries_rows"}).status_code == 400
