"""Text and image embedders that run in this process."""

import io
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch
import transformers
from PIL import Image

from engine.models.local.hub import best_device, loading
from engine.models.profile import Profile


def text_rows(profile: Profile, texts: Sequence[str]) -> list[list[float]]:
    return list(_text_encoder(profile).encode(list(texts), show_progress_bar=False).tolist())


def image_rows(profile: Profile, jpegs: Sequence[bytes]) -> list[list[float]]:
    processor, network = _image_encoder(profile)
    images = [Image.open(io.BytesIO(jpeg)).convert("RGB") for jpeg in jpegs]
    inputs = processor(images=images, return_tensors="pt").to(network.device)
    # A model of both text and images, such as CLIP, has a separate way in for images alone.
    encode = getattr(network, "get_image_features", network)
    with torch.inference_mode():
        return list(encode(**inputs).pooler_output.flatten(1).tolist())


@lru_cache(maxsize=1)
def _text_encoder(profile: Profile) -> Any:
    with loading(profile.name):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(profile.model, device=best_device())


@lru_cache(maxsize=1)
def _image_encoder(profile: Profile) -> tuple[Any, Any]:
    options = {"subfolder": profile.subfolder, "trust_remote_code": False}
    with loading(profile.name):
        # Pillow, so that the vectors do not depend on whether torchvision is installed.
        processor = transformers.AutoImageProcessor.from_pretrained(profile.model, backend="pil", **options)
        network = transformers.AutoModel.from_pretrained(profile.model, dtype=torch.float32, **options)
    return processor, network.to(best_device()).eval()
