import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from framebench.errors import InputError
from framebench.pictures import decode, encode_png


def saved(image, kind="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()


@given(st.integers(0, 1000), st.sampled_from([1, 2, 5, 256]), st.integers(1, 4))
def test_a_png_is_lossless_at_any_whole_scale(seed, levels, scale):
    picture = np.random.default_rng(seed).integers(0, levels, (23, 31, 3)).astype(np.uint8)
    enlarged = picture.repeat(scale, 0).repeat(scale, 1)
    assert np.array_equal(decode(encode_png(picture, scale)), enlarged)


def test_transparency_is_laid_over_black():
    pixels = np.array([[[200, 100, 50, 255], [200, 100, 50, 0]]], np.uint8)
    assert decode(saved(Image.fromarray(pixels))).tolist() == [[[200, 100, 50], [0, 0, 0]]]


def test_what_is_no_picture_or_too_large_is_named():
    whole = saved(Image.effect_noise((64, 64), 50))
    for data in (b"", b"text", whole[: len(whole) // 2]):
        with pytest.raises(InputError, match="shot is damaged"):
            decode(data, "shot")
    with pytest.raises(InputError, match="smaller"):
        decode(saved(Image.new("1", (5000, 5000))))
