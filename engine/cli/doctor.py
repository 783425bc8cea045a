from dataclasses import asdict
from pathlib import Path

import click

from engine.cli.options import diary_option, json_option, print_json, print_text
from engine.diary import Diary
from engine.home_assistant.bridge import try_home_assistant
from engine.owner.care.doctor import examine
from events.errors import WatchbookError


@click.command("doctor")
@diary_option
@json_option
def command(folder: Path, as_json: bool) -> None:
    """Try each part for real, and say how to fix what fails. It makes a few small model calls."""
    findings = []
    with Diary.open(folder) as diary:
        more = {"home_assistant": try_home_assistant} if diary.settings.home_assistant.enabled else {}
        for finding in examine(diary, **more):
            findings.append(finding)
            if not as_json:
                print_text(
                    f"{finding.state.replace('failed', 'FAILED'):<7}{finding.part:<16} {finding.detail}"
                )
    if as_json:
        print_json([asdict(finding) for finding in findings])
    if failed := [finding.part for finding in findings if finding.state == "failed"]:
        raise WatchbookError(f"These need attention: {', '.join(failed)}.")
