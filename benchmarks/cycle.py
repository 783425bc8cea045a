"""Counts the model calls and tokens of a cycle, against the loopback server.

python -m benchmarks.cycle [--steps]

To measure another version, go to its folder and run `PYTHONPATH=. python PATH/TO/cycle.py`. The server answers in
whatever form it is asked for, with filler of the length asked for. It counts all that is sent and answered, with a
real tokenizer. No draft is faulted, and the vision model's calls are left out. For one entry, over six entries of
two photos each:

    Writer                                   coop: calls  Tokens  street: calls  Tokens
    Large, and looks something up each time  4            5,100   4              4,200
    Large, and never does                    3            3,800   3              2,900
    Small, and checks itself                 3.7          3,000   3              2,500
    Small, with no chat checker              1.7          1,500   1              1,200
"""

import json
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tokenizers import Tokenizer

from tests.support.coop import Coop
from tests.support.lab import Lab
from tests.support.model_server import ModelServer, completion, tool_call

TOKENIZER = "HuggingFaceTB/SmolLM3-3B"
WARMING_UP, MEASURED, PHOTOS = 3, 6, 2
LARGE, SMALL = "lab:pen", "lab:pen-2b"
# The writer and the checker. The embedded checker is no chat model, and takes no tokens.
SETUPS = {
    "Large, looks things up": (LARGE, LARGE),
    "Large, never does": (LARGE, LARGE),
    "Small, checks itself": (SMALL, SMALL),
    "Small, no chat checker": (SMALL, "off"),
}
SEEN = {
    "coop": [
        *("A brown hen pecks at the straw.", "A white hen and a black hen stand by the feeder."),
        *(
            "Two black hens scratch.",
            "A brown hen limps to the door.",
            "A white hen drinks.",
            "The run is empty.",
        ),
    ],
    "street": ["A man carries a box.", "A van waits at the kerb.", "Two women talk.", "The street is empty."],
}
WORDS = """wall gate path grass light shadow corner fence table floor door bucket branch stone
    dim flat pale dark small quiet narrow bare stands waits moves turns leans passes rests crosses"""


def filler(call, words):
    draw = random.Random(call.mark)

    def sentence():
        pairs = (f"{draw.choice(['the', 'a', 'by', 'and'])} {draw.choice(WORDS.split())}" for _ in range(6))
        return f"{' '.join(pairs).capitalize()}."

    return " ".join(sentence() for _ in range(round(words / 12)))


class CountingServer(ModelServer):
    def __init__(self, tokenizer, seen, looks_up):
        super().__init__()
        self.tokenizer, self.seen, self.looks_up, self.turns = tokenizer, seen, looks_up, Counter()

    def _answer(self, call):
        said = self._said(call)
        status, body = said if isinstance(said, tuple) else completion(said)
        message = body["choices"][0]["message"]
        sent = [call.text, *(json.dumps(part) for part in (call.body.get("tools"), call.schema) if part)]
        usage = {
            "prompt_tokens": sum(len(self.tokenizer.encode(text)) for text in sent),
            "completion_tokens": len(
                self.tokenizer.encode(message["content"] or json.dumps(message["tool_calls"]))
            ),
        }
        return status, body | {"usage": usage}

    def _turn(self, kind):
        self.turns[kind] += 1
        return self.turns[kind]

    def _said(self, call):
        if call.image:
            return f"{self.seen[self._turn('photo') % len(self.seen)]} {filler(call, 48)}"
        if call.schema:
            return json.dumps(
                {key: self._part(call, key, form) for key, form in call.schema["properties"].items()}
            )
        if call.body["messages"][0]["role"] != "system":
            return filler(call, 48)
        if self.looks_up and call.body.get("tools") and call.body["messages"][-1]["role"] != "tool":
            return tool_call("query_memories", query="gate path grass")
        worry = f" I hope for {call.mark}." * (self._turn("entry") % 3 == 0)
        words = int(re.findall(r"(\d+) words", call.text)[-1])
        return f"Title: Notes {call.mark}\n\n{filler(call, words)}{worry}"

    def _part(self, call, key, form):
        if key.isdigit():
            return (
                "F1" if form["type"] == "string" else {"verdict": "supported", "sources": ["F1"], "fault": ""}
            )
        if key == "sightings" and form["maxItems"]:
            return [{"photo": 1, "who": ["Rusty"], "sure": True}]
        return {"mood": "calm", "photo": 1, "summary": filler(call, 48)}.get(key, [])


def measure(preset, setup, tokenizer):
    """The calls and the tokens of a cycle, by purpose."""
    server, calls, tokens = CountingServer(tokenizer, SEEN[preset], "looks" in setup), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        lab = Lab(Path(folder), server, preset=preset, writing={"block_minutes": 60})
        writer, checker = SETUPS[setup]
        lab.configure(models={"writer": writer, "checker": checker})
        if writer == SMALL:
            lab.configure(providers={"lab": {"context_tokens": 3072, "tools": False}})
        if preset == "coop":
            Coop(lab)
        for day, cycles in ((14, WARMING_UP), (15, MEASURED)):
            before = len(lab.payloads("model.called"))
            lab.tell(*(f"2025-06-{day}T{8 + hour:02}:1{n}" for hour in range(cycles) for n in range(PHOTOS)))
        assert len(lab.entries()) == WARMING_UP + MEASURED and not lab.payloads("step.failed")
        for call in lab.payloads("model.called")[before:]:
            if call["purpose"] != "describe":
                calls[call["purpose"]] += 1 / MEASURED
                tokens[call["purpose"]] += (
                    call["reply"]["input_tokens"] + call["reply"]["output_tokens"]
                ) / MEASURED
    server.close()
    return calls, tokens


def main():
    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    print("| Preset | Writer | Calls | Tokens |")
    for preset in SEEN:
        for setup in SETUPS:
            calls, tokens = measure(preset, setup, tokenizer)
            print(f"| `{preset}` | {setup} | {calls.total():.1f} | {tokens.total():,.0f} |", flush=True)
            for purpose in calls if "--steps" in sys.argv else ():
                print(f"    {purpose}: {calls[purpose]:.1f} calls, {tokens[purpose]:.0f} tokens")


if __name__ == "__main__":
    main()
