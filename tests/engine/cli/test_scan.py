import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from engine.cli.main import main
from tests.support.clips import RED, Visit, share_of, write_clip, yard
from tests.support.ingesting import named, write_series


def scan(*arguments):
    return CliRunner().invoke(main, ["scan", "--workers", "1", *map(str, arguments)], catch_exceptions=False)


def test_json_and_pictures(tmp_path):
    clip = write_clip(tmp_path / named(0), 12, [Visit(4, 8)])
    (tmp_path / "bad.mp4").write_text("no")
    for _ in range(2):  # The second run must not take the first one's pictures for footage.
        result = scan(tmp_path, "--json", "--out", tmp_path / "out", "--timezone", "America/Chicago")
        (file,) = json.loads(result.stdout)
    assert (result.exit_code, "bad.mp4" in result.stderr) == (0, True)
    assert (file["path"], file["started_at"], file["time_source"]) == (
        str(clip),
        "2025-06-14T12:00:00-05:00",
        "path",
    )
    assert file["activity"] == [{"start": 3.5, "end": 7.5, "region": 1}]
    showing = [k["role"] for k in file["keyframes"] if share_of(RED, Path(k["file"]).read_bytes()) > 0.03]
    assert showing == ["peak"]


def test_the_view_is_not_repeated_and_a_region_crosses_clips(tmp_path):
    write_series(tmp_path, yard([Visit(26, 34)]), clips=4)
    files = json.loads(scan(tmp_path, "--json").stdout)
    roles = [[keyframe["role"] for keyframe in file["keyframes"]] for file in files]
    assert roles == [["establishing"], [], ["before", "peak"], ["end"]]
    assert [span["region"] for file in files for span in file["activity"]] == [1, 1]


def test_plain_output_and_ignored_areas(tmp_path):
    clip = write_clip(tmp_path / named(0), 12, [Visit(4, 8)])
    assert "activity: 3.5–7.5 s" in scan(clip).stdout
    assert "activity: none" in scan(clip, "--ignore", "0,0.3,1,0.8").stdout


@pytest.mark.parametrize(
    "option",
    ["--timezone=Nowhere", "--start=soon", "--fps=0", "--pattern=%H", "--ignore=1,2", "--sensitivity=99"],
)
def test_a_bad_option_is_named(tmp_path, option):
    result = scan(tmp_path, option)
    assert (result.exit_code, option.partition("=")[0] in result.stderr) == (2, True)


def test_only_bad_files_is_a_failure(tmp_path):
    (tmp_path / "bad.mp4").write_text("no")
    result = scan(tmp_path, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (1, [])
