"""Answers one request with a loaded model."""

import io
import re
import threading
from typing import Any

import torch
from PIL import Image

from engine.models.errors import ModelUnusable, RequestTooLarge
from engine.models.interface import Message, Reply, Request
from engine.models.local.ending import early_end
from engine.models.local.loading import Loaded, kept_or_loaded
from engine.models.local.sampling import Sampler
from engine.models.profile import Profile

_one_at_a_time = threading.Lock()  # a single request already uses every core


def complete(profile: Profile, request: Request) -> Reply:
    with _one_at_a_time:
        try:
            return generate(kept_or_loaded(profile), profile, request)
        except torch.OutOfMemoryError:
            raise ModelUnusable(
                f"{profile.name} ran out of GPU memory. Choose a smaller model under [models] in diary.toml, "
                "or set CUDA_VISIBLE_DEVICES to nothing to use the CPU."
            ) from None


def generate(loaded: Loaded, profile: Profile, request: Request) -> Reply:
    if loaded.processor is None and any(message.images for message in request.messages):
        raise ModelUnusable(
            f"{profile.name} does not take images. Change vision under [models] in diary.toml."
        )
    network = loaded.network
    inputs = encode(loaded, request.messages)
    prompt_tokens = inputs["input_ids"].shape[1]
    total = prompt_tokens + request.max_tokens
    trained_for = getattr(network.config.get_text_config(), "max_position_embeddings", total)
    if total > (limit := min(profile.context_tokens, trained_for)):
        raise RequestTooLarge(
            f"The request needs {total:,} tokens, and {profile.name} takes {limit:,}. Shorten the prompt, "
            "or raise context_tokens under [providers.local] in diary.toml."
        )

    sampler = Sampler(loaded, request)
    ended_with: str | None = None

    def text() -> str:
        return str(loaded.tokenizer.decode(sampler.tokens, skip_special_tokens=True))

    def is_done(*_: Any, **__: Any) -> bool:
        nonlocal ended_with
        if sampler.tokens[-1] in loaded.end_tokens or sampler.schema_is_complete:
            ended_with = text()
        elif request.schema is None:
            ended_with = early_end(text(), len(sampler.tokens) / request.max_tokens)
        return ended_with is not None

    # Only the writer's prompts, which open with a system message, are worth keeping.
    is_writing = request.messages[0].role == "system" and "pixel_values" not in inputs
    tokens = inputs["input_ids"][0].tolist() if is_writing else []
    with torch.inference_mode():
        cache = loaded.prefix.cache_for(network.config, tokens, total)
        network.generate(
            **inputs,
            max_new_tokens=request.max_tokens,
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=loaded.end_tokens,
            logits_processor=[sampler],
            stopping_criteria=[is_done],
            cache=cache,
            disable_compile=True,
        )
        if is_writing:
            loaded.prefix.keep(tokens, cache)
    return Reply(
        text=(text() if ended_with is None else ended_with).strip(),
        finish="length" if ended_with is None else "stop",
        input_tokens=prompt_tokens,
        output_tokens=len(sampler.tokens),
    )


def encode(loaded: Loaded, messages: tuple[Message, ...]) -> Any:
    markers = [re.escape(token.content) for token in loaded.tokenizer.added_tokens_decoder.values()]
    marker = re.compile("|".join(marker for marker in markers if marker.startswith(("<", r"\["))) or "$^")
    turns, images = [], []
    for message in messages:
        # A control token spelled out in a description or headline must stay text.
        content: Any = marker.sub(lambda match: f"{match[0][:1]} {match[0][1:]}", message.content)
        if loaded.processor is not None:
            content = [*({"type": "image"} for _ in message.images), {"type": "text", "text": content}]
            images += [Image.open(io.BytesIO(image)).convert("RGB") for image in message.images]
        turns.append({"role": "user" if message.role == "tool" else message.role, "content": content})

    encoder = loaded.processor or loaded.tokenizer
    prompt = encoder.apply_chat_template(
        turns, tokenize=False, add_generation_prompt=True, enable_thinking=False
    )
    pictures = {"images": images} if images else {}
    inputs = encoder(text=prompt, **pictures, add_special_tokens=False, return_tensors="pt")
    return inputs.to(loaded.network.device)
