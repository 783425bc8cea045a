import cv2
import numpy as np
import pytest

from engine.keyframes.likeness import same_picture, signature_of
from engine.keyframes.pictures import THUMBNAIL
from engine.keyframes.settings import KeyframeSettings
from tests.support.clips import BLACK, BLUE, RED, WHITE, Visit, yard

BROWN = (150, 90, 40)


def signature(*visits, seed=0, gain=1, noise=0, **settings):
    picture = yard(visits, seed=seed)(0) * float(gain) + np.random.default_rng(1).normal(
        0, noise, (180, 320, 3)
    )
    small = cv2.resize(picture.clip(0, 255).astype(np.uint8), THUMBNAIL, interpolation=cv2.INTER_AREA)
    return signature_of(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb), KeyframeSettings(**settings))


def test_noise_and_a_little_light_change_nothing():
    assert same_picture(signature(), signature(gain=1.2, noise=8))
    assert len(signature()) < 1000


def test_night_another_place_and_no_signature_are_other_pictures():
    assert not same_picture(signature(), signature(gain=0.3))
    assert not same_picture(signature(), signature(seed=1))
    assert not same_picture("", "")


@pytest.mark.parametrize("colour", [RED, WHITE, BLACK, BROWN])
def test_a_hen_anywhere_is_not_the_empty_yard(colour):
    random = np.random.default_rng(0)
    for seed in range(60):
        hen = signature(Visit(0, 1, colour, 0.01, tuple(random.uniform(0.06, 0.94, 2))), seed=seed)
        assert not same_picture(hen, signature(seed=seed))
        assert not same_picture(signature(seed=seed), hen)


def test_another_visitor_in_the_same_place():
    assert not same_picture(signature(Visit(0, 1, BLACK)), signature(Visit(0, 1, BLUE)))


def test_settings_are_part_of_the_signature():
    ignore, mouse = [(0, 0, 0.5, 1)], Visit(0, 1, WHITE, 0.001)
    assert same_picture(signature(ignore=ignore), signature(Visit(0, 1), ignore=ignore))
    assert not same_picture(signature(sensitivity=4), signature(mouse, sensitivity=4))
    assert same_picture(signature(), signature(sensitivity=4))
