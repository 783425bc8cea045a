"""Sets each dry run's dollars beside those that the real run then records, against the loopback server.

python -m benchmarks.cost [--steps]

The server counts with a real tokenizer, and its answers are filler of the length that each prompt asks for.
Each replay is six entries from drawn stills. The first guess was fitted to these runs, so the first replay flatters
it. The estimate's error:

    Preset  Looks things up  First replay  Next replay  Rewrite, with longer entries
    window  Once             +2%           -10%         -14%
    window  Never            +17%          -2%          -9%
    coop    Once             +5%           -10%         -5%
    coop    Never            +16%          -7%          -9%
"""

import re
import sys
import tempfile
from pathlib import Path

from tokenizers import Tokenizer

from tests.support.coop import Coop
from tests.support.lab import Lab
from tests.support.metering import meter
from tests.support.model_server import ModelServer

TOKENIZER = "HuggingFaceTB/SmolLM3-3B"
PRICE = {"input": 1, "output": 4}
# The stills in each of a day's intervals. The second day is the busier.
DAYS = {"First replay": (14, (1, 4, 2, 1, 6, 3)), "Next replay": (15, (12, 3, 8, 1, 10, 5))}


def spent(lab):
    return sum(float(call["cost"]) for call in lab.payloads("model.called"))


def error(lab, *command):
    said = float(re.search(r"Cost: about \$([\d.]+\d)", lab.run(*command, "--dry-run").stdout)[1])
    before = spent(lab)
    lab.run(*command)
    return f"{said / (spent(lab) - before) - 1:+.0%}"


def errors(lab):
    for day, counts in DAYS.values():
        for hour, count in enumerate(counts):
            for minute in range(count):
                lab.still(f"2025-06-{day}T{8 + 2 * hour:02}:{minute + 1:02}")
        yield error(lab, "replay", lab.footage)
    yield error(lab, "branch", "rewrite", "longer", "--set", "writing.words=300")


def show_steps(lab):
    with lab.open() as diary:
        steps = "SELECT purpose, count(*), avg(input_tokens), avg(output_tokens) FROM model_calls"
        for purpose, calls, *tokens in diary.log.tuples(f"{steps} WHERE branch IS NOT 'longer' GROUP BY 1"):
            print(f"    {purpose}: {calls} calls of {tokens[0]:.0f} tokens in and {tokens[1]:.0f} out")


def main():
    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    print("| Preset | The writer looks things up |", " | ".join([*DAYS, "Rewrite, with longer entries"]), "|")
    for preset in ("window", "coop"):
        for looks_up in (True, False):
            with tempfile.TemporaryDirectory() as folder:
                server = ModelServer()
                meter(server, count=lambda text: len(tokenizer.encode(text)), looks_up=looks_up)
                lab = Lab(Path(folder), server, providers={"lab": {"prices": {"eyes": PRICE, "pen": PRICE}}})
                if preset == "coop":
                    Coop(lab)
                print(f"| `{preset}` | {'Once' if looks_up else 'Never'} |", " | ".join(errors(lab)), "|")
                if "--steps" in sys.argv:
                    show_steps(lab)
                server.close()


if __name__ == "__main__":
    main()
