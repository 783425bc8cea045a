import pytest
from pydantic import ValidationError

from engine.models.settings import ModelSettings, ProviderSettings


def test_names_are_read_as_people_type_them():
    typed = ModelSettings(vision=" Ollama: qwen3-VL:8b", checker="OFF", image_embedding="Builtin")
    assert (typed.vision, typed.checker, typed.image_embedding) == ("ollama:qwen3-VL:8b", "off", "builtin")


@pytest.mark.parametrize(
    "keys",
    [
        {"writer": "gpt"},
        {"writer": "off"},
        {"vision": "groq:"},
        {"summary": "http://x"},
        {"embedding": "builtin"},
    ],
)
def test_a_bad_name_shows_the_form(keys):
    with pytest.raises(ValidationError, match="provider:model"):
        ModelSettings(**keys)


@pytest.mark.parametrize("url", ["http://pi:8080/v1/", " HTTP://pi:8080/v1/chat/completions"])
def test_an_address_is_tidied(url):
    assert ProviderSettings(base_url=url).base_url == "http://pi:8080/v1"


@pytest.mark.parametrize(
    "keys",
    [
        {"api_key_env": "gsk_secret"},
        {"base_url": "http://me:secret@pi/v1"},
        {"base_url": "http://pi/v1?key=secret"},
        {"base_url": "pi:8080/secret"},
    ],
)
def test_a_misplaced_secret_is_refused_and_not_echoed(keys):
    with pytest.raises(ValidationError) as caught:
        ProviderSettings(**keys)
    assert "secret" not in str(caught.value)
