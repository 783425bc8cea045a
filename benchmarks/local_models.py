"""Compares the int8 CPU path with the same model as stored, in one run.

    python benchmarks/local_models.py [local:MODEL]

Reports prompt and reply speed, peak memory, and how far int8 moves the model's next-token predictions.
"""

# For the default writer on two AVX2 cores (AMD EPYC, no bf16 or VNNI unit), with torch 2.13. These are the
# ranges of two runs while other programs were busy, so the times are pessimistic:
#
#                                    As stored (bf16)   int8         Ratio
#     Reading the prompt, tokens/s   4.7                39 to 41     8.3 to 8.8
#     Writing, tokens/s              1.2 to 2.6         5.1 to 5.6   2.2 to 4.4
#     Peak memory, GB                4.0                3.2 to 3.3   0.8
#     Loading, s                     5                  26 to 47     5 to 10
#
# Over a 95-token entry, int8 predicts the same next token 97% of the time, with a mean KL divergence of 0.007
# nats. Writing reads every weight for every token, so it is bound by memory bandwidth; the lower ratio is the
# one to expect.

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import Any

import engine.models.local  # noqa: F401  # sets up torch's threads, so it comes first

# isort: split
import torch
import transformers

from engine.models.interface import Message
from engine.models.local.generation import encode
from engine.models.local.loading import load
from engine.models.profile import profile_of
from engine.models.settings import ModelSettings

PROMPT = """Write a diary entry from these notes.
08:10 The road is empty and wet. A street lamp is still lit.
09:14 A man in a red coat walks past the lamp post, carrying a parcel.
09:40 A white van parks by the grass. Two women stand talking beside it.
10:25 The van has gone. A child runs over the grass with a brown dog."""
ENTRY = """The day began with nobody in it. Rain had fallen in the night, and the lamp was still burning \
over the wet road at ten past eight. An hour later a man in a red coat went by with a parcel, head down, \
as if late for something. Then a white van drew up by the grass, and two women stood beside it, talking. \
By half past ten the van had gone, and a child had the lawn to share with a brown dog."""
DECODED_TOKENS = 24


@dataclass
class Figures:
    load_seconds: float
    prompt_rate: float
    reply_rate: float
    peak_gb: float
    predictions: Any  # log probabilities, at each token of ENTRY


def measure(name: str, quantised: bool) -> Figures:
    started = time.perf_counter()
    loaded = load(profile_of(name, {}), quantised=quantised)
    load_seconds = time.perf_counter() - started

    entry = loaded.tokenizer(ENTRY, add_special_tokens=False, return_tensors="pt").input_ids
    tokens = torch.cat([encode(loaded, (Message("user", PROMPT),)).input_ids, entry], dim=1)
    cache = transformers.StaticCache(loaded.network.config, max_cache_len=tokens.shape[1] + DECODED_TOKENS)
    with torch.inference_mode():
        started = time.perf_counter()
        logits = loaded.network(tokens, cache=cache).logits
        prompt_rate = tokens.shape[1] / (time.perf_counter() - started)
        predictions = logits[0, -entry.shape[1] :].float().log_softmax(-1).numpy()

        started = time.perf_counter()
        for _ in range(DECODED_TOKENS):
            logits = loaded.network(logits[:, -1:].argmax(-1), cache=cache).logits
        reply_rate = DECODED_TOKENS / (time.perf_counter() - started)
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return Figures(load_seconds, prompt_rate, reply_rate, peak_gb, predictions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=ModelSettings().writer)
    name = parser.parse_args().model
    # A process each, so that each has its own peak memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        stored, int8 = pool.map(measure, [name, name], [False, True])

    print(f"{name}, {torch.get_num_threads()} threads\n{'':18}{'as stored':>10}{'int8':>10}{'ratio':>10}")
    for label, field in [
        ("prompt, tokens/s", "prompt_rate"),
        ("reply, tokens/s", "reply_rate"),
        ("peak memory, GB", "peak_gb"),
        ("loading, s", "load_seconds"),
    ]:
        before, after = getattr(stored, field), getattr(int8, field)
        print(f"{label:18}{before:10.1f}{after:10.1f}{after / before:10.2f}")
    before, after = torch.from_numpy(stored.predictions), torch.from_numpy(int8.predictions)
    divergence = (before.exp() * (before - after)).sum(-1).mean()
    agreement = (before.argmax(-1) == after.argmax(-1)).float().mean()
    print(f"Over {len(before)} tokens: KL divergence {divergence:.3f} nats, same best token {agreement:.0%}")


if __name__ == "__main__":
    main()
