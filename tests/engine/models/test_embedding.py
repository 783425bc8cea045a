import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw

from engine.models import embedding
from engine.models.embedding import open_image_embedder, open_text_embedder
from engine.models.errors import BadReply, ModelUnusable


@pytest.fixture
def served(server, monkeypatch):
    monkeypatch.setattr(embedding, "Service", lambda profile, key: server.service(profile.name))
    return open_text_embedder("openai:vectors", {}, {})


def picture(shape, left):
    image = Image.new("RGB", (320, 240), "white")
    getattr(ImageDraw.Draw(image), shape)(
        (left, 60, left + 120, 180), "red" if shape == "ellipse" else "blue"
    )
    image.save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()


PICTURES = [picture("ellipse", 90), picture("ellipse", 100), picture("rectangle", 90)]


def test_served_vectors_are_batched_ordered_and_of_unit_length(server, served):
    server.sends(200, {"data": [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 4]}]})
    server.sends(200, {"data": [{"index": 0, "embedding": [5, 0]}]})
    vectors = replace(served, batch_size=2).embed(["a", "b", ""])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, [[0.6, 0.8], [0, 1], [1, 0]], rtol=1e-6)
    assert [body["input"] for body in server.bodies] == [["a", "b"], [" "]]
    assert served.embed([]).shape == (0, 0)


@pytest.mark.parametrize("rows", [[[1]], [[1], [1, 2]], [[1], [0]], [[], []], ["x", "y"]])
def test_unusable_vectors_are_refused(server, served, rows):
    server.sends(200, {"data": [{"embedding": row} for row in rows]})
    with pytest.raises(BadReply):
        served.embed(["a", "b"])


def test_a_refusal_is_translated(server, served):
    server.refuses(404, "No such model.")
    with pytest.raises(ModelUnusable, match="No such model"):
        served.embed(["a"])


def test_only_local_models_embed_images():
    with pytest.raises(ModelUnusable, match="image_embedding"):
        open_image_embedder("openai:vectors", {}, {}).embed(PICTURES)


@pytest.mark.real_models
def test_like_texts_are_near():
    pytest.importorskip("sentence_transformers")
    embedder = open_text_embedder("local:sentence-transformers/all-MiniLM-L6-v2", {}, {})
    hen, chicken, van = embedder.embed(["A hen lays an egg.", "The chicken is nesting.", "A van parks."])
    assert hen @ chicken > hen @ van + 0.2


@pytest.mark.real_models
def test_like_images_are_near():
    pytest.importorskip("transformers")
    disc, moved, square = open_image_embedder("local:facebook/dinov2-small", {}, {}).embed(PICTURES)
    assert disc @ moved > disc @ square + 0.1


@pytest.mark.real_models
def test_clip_loads_from_its_published_layout(tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    name = "sentence-transformers/clip-ViT-B-32"
    tiny = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.CLIPConfig(text_config=tiny, vision_config=tiny, projection_dim=12)
    transformers.CLIPModel(config).save_pretrained(tmp_path / name / "0_CLIPModel")
    transformers.CLIPImageProcessorPil().save_pretrained(tmp_path / name / "0_CLIPModel")
    monkeypatch.chdir(tmp_path)  # a folder of that name stands in for the hub
    assert open_image_embedder(f"local:{name}", {}, {}).embed(PICTURES).shape == (3, 12)
