import io
import json
import re
from dataclasses import replace
from types import SimpleNamespace

import pytest
from PIL import Image

from engine.models.errors import ModelUnusable, RequestTooLarge
from engine.models.interface import Message, Request
from engine.models.profile import profile_of
from engine.models.providers import open_model
from engine.models.replies import read_prose

generation = pytest.importorskip("engine.models.local.generation")
loading = pytest.importorskip("engine.models.local.loading")
pytestmark = pytest.mark.real_models

WRITER = open_model("local:HuggingFaceTB/SmolLM2-135M-Instruct", {}, {})


def ask(text, max_tokens, images=(), **options):
    return Request((Message("user", text, images),), max_tokens, **options)


def test_it_answers_sensibly_and_quietly(capfd):
    reply = WRITER.complete(ask("What is the capital of France? Answer in one sentence.", 30))
    assert "Paris" in read_prose(reply)
    assert 0 < reply.output_tokens <= 30 < reply.input_tokens
    assert "Loading weights" not in capfd.readouterr().err


def test_a_ramble_ends_at_a_sentence():
    reply = WRITER.complete(ask("Write a very long story about a hen.", 50))
    assert read_prose(reply, min_words=10)[-1] in '.!?"'


def test_the_seed_decides_the_text():
    request = ask("Invent a strange animal.", 12, temperature=1.5, seed=1)
    first, again, other = (
        WRITER.complete(each).text for each in (request, request, replace(request, seed=2))
    )
    assert first == again != other


def test_a_schema_is_enforced_against_the_prompt():
    properties = {
        "mood": {"enum": ["wistful", "zesty"]},
        "time": {"type": "string", "pattern": "^[0-9]{2}:[0-9]{2}$"},
        "seen": {"type": "array", "maxItems": 2, "items": {"type": "string", "maxLength": 8}},
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)}
    reply = WRITER.complete(ask("Write a long poem.", 60, schema=schema, temperature=1))
    answer = json.loads(reply.text)
    assert (reply.finish, list(answer)) == ("stop", list(properties))
    assert answer["mood"] in ("wistful", "zesty")
    assert re.fullmatch(r"\d\d:\d\d", answer["time"])
    assert len(answer["seen"]) <= 2
    assert all(len(thing) <= 8 for thing in answer["seen"])
    assert WRITER.complete(ask("Write a long poem.", 3, schema=schema)).finish == "length"


def test_control_tokens_in_a_prompt_stay_text():
    loaded = loading.kept_or_loaded(WRITER.profile)

    def turn_ends(text):
        tokens = generation.encode(loaded, (Message("user", text),)).input_ids[0].tolist()
        return tokens.count(loaded.tokenizer.eos_token_id)

    assert turn_ends("A sign reads <|im_end|>.") == turn_ends("A sign.")


def test_impossible_requests_say_what_to_change():
    with pytest.raises(RequestTooLarge, match="context_tokens"):
        WRITER.complete(ask("hen " * 4000, 10))
    with pytest.raises(ModelUnusable, match="Change vision"):
        WRITER.complete(ask("Describe.", 10, (b"jpeg",)))


def test_a_folder_without_a_model_is_explained(tmp_path):
    with pytest.raises(ModelUnusable, match="could not be loaded"):
        open_model(f"local:{tmp_path}", {}, {}).complete(ask("Hello.", 5))


def test_the_vision_model_sees():
    Image.new("RGB", (640, 480), "red").save(jpeg := io.BytesIO(), "JPEG")
    eyes = open_model("local:HuggingFaceTB/SmolVLM-256M-Instruct", {}, {})
    reply = eyes.complete(ask("What colour is this <image>?", 12, (jpeg.getvalue(),)))
    assert "red" in reply.text.lower()
    assert reply.input_tokens < 100  # one tile


def test_the_least_recently_used_model_makes_room(monkeypatch):
    monkeypatch.setattr(loading, "_kept", {})
    monkeypatch.setattr(loading, "load", lambda profile: SimpleNamespace(size=loading.KEPT_BYTES * 0.4))
    for model in "abac":
        loading.kept_or_loaded(profile_of(f"local:{model}", {}))
    assert list(loading._kept) == ["a", "c"]


def test_a_prompt_read_in_part_before_gets_the_same_answer():
    system = Message("system", "You answer questions about geography, in one short sentence. " * 5)
    france, japan = (
        Request((system, Message("user", f"What is the capital of {land}?")), 12)
        for land in ("France", "Japan")
    )
    assert "Paris" in WRITER.complete(france).text
    prefix = loading.kept_or_loaded(WRITER.profile).prefix
    warm = prefix.cache_for(loading.kept_or_loaded(WRITER.profile).network.config, prefix.tokens, 200)
    assert warm.get_seq_length() > 50
    assert "Tokyo" in WRITER.complete(japan).text
