"""A model server whose answers are typed, for reading what a large model makes of the real prompts.

    python -m benchmarks.by_proxy FOLDER serve   # prints the `base_url`; leave it running
    python -m benchmarks.by_proxy FOLDER next    # shows the request that is waiting, exactly as sent
    python -m benchmarks.by_proxy FOLDER say     # answers it from standard input, and shows the next

An answer of the form `CALL name {"argument": 1}` is a tool call.

For docs/quality.md, one large model described, wrote, checked and judged a week of each preset: 13 entries
for coop, 9 for street and 7 for window. The weeks were made by spreading the coop's three days, the demo's
clip and room.mp4 over seven days each. The prompts were tuned on them.
"""

import json
import sys
import threading
import time
from pathlib import Path

_PATIENCE = 90  # seconds that `next` waits


def serve(folder: Path) -> None:
    from tests.support.model_server import ModelServer, completion, tool_call

    class TypedServer(ModelServer):
        def _answer(self, call):
            asked = folder / f"{len(list(folder.glob('*.asked'))) + 1:04}.asked"
            lines = []
            for message in call.body["messages"]:
                said = type(call)({"messages": [message]}).text or json.dumps(message.get("tool_calls"))
                lines += [f"--- {message['role']}", said]
            lines += [f"--- {key}\n{json.dumps(call.body[key])}" for key in ("tools",) if call.body.get(key)]
            lines += [f"--- schema\n{json.dumps(call.schema)}"] * bool(call.schema)
            if call.image:
                asked.with_suffix(".jpg").write_bytes(call.image)
                lines += [f"--- picture\n{asked.with_suffix('.jpg')}"]
            asked.write_text("\n".join(lines))
            while not (answered := asked.with_suffix(".said")).exists():
                time.sleep(0.1)
            if (answer := answered.read_text().strip()).startswith("CALL "):
                _, name, arguments = answer.split(maxsplit=2)
                return tool_call(name, **json.loads(arguments))
            return completion(answer)

    folder.mkdir(parents=True, exist_ok=True)
    print(TypedServer().url, flush=True)
    threading.Event().wait()


def waiting(folder: Path) -> Path | None:
    for _ in range(_PATIENCE * 5):
        if unanswered := sorted(a for a in folder.glob("*.asked") if not a.with_suffix(".said").exists()):
            return unanswered[0]
        time.sleep(0.2)
    return None


def main(folder: Path, action: str) -> None:
    if action == "serve":
        return serve(folder)
    if action == "say" and (asked := waiting(folder)):
        (draft := asked.with_suffix(".draft")).write_text(sys.stdin.read())
        draft.rename(asked.with_suffix(".said"))
    asked = waiting(folder)
    return print(asked.read_text() if asked else "Nothing is waiting.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
