"""Reading JPEG files with the pixels that TensorFlow gives.

TensorFlow's default is libjpeg's fast DCT with smooth chroma upsampling. Pillow offers the fast
DCT only with blocky upsampling, so for that pairing the smoothing and the change to RGB are
redone here, in libjpeg's integer arithmetic.
"""

from __future__ import annotations

import io
import math
from typing import Any

import numpy as np

from tensorlet.core.dtypes import Array
from tensorlet.core.errors import InvalidArgumentError, require
from tensorlet.core.limits import IMAGE_PIXELS

_END = b"\xff\xd9"
_BLACK, _WHITE = np.int16(0), np.int16(255)


def header(data: bytes) -> Any:
    """Pillow's view of the file, with no pixels decoded."""
    from PIL.JpegImagePlugin import JpegImageFile

    try:
        return JpegImageFile(io.BytesIO(data))
    except (OSError, SyntaxError) as error:
        raise InvalidArgumentError(f"the JPEG header is damaged: {error}") from None


def read(data: bytes, channels: int, ratio: int, fast: bool, smooth: bool, recover: bool) -> Array:
    """[height, width, 1 or 3], shrunk by `ratio`. With `recover`, a file may be cut short."""
    from PIL import Image

    require(channels != 4, "channels must be 0, 1 or 3 for a JPEG file")
    file = header(data)
    IMAGE_PIXELS.check(file.width * file.height, "the JPEG image")
    width, height = (-(-size // ratio) for size in file.size)

    def decode(mode: str, draft: bool) -> Array:
        try:
            source = data + _END if recover else data
            image = Image.frombytes(mode, (width, height), source, "jpeg", mode, "", ratio, draft)
        except ValueError as error:
            raise InvalidArgumentError(f"the JPEG data is damaged or cut short: {error}") from None
        return np.asarray(image).reshape(height, width, -1)

    if channels == 1 or (file.mode == "L" and channels == 0):
        return decode("L", fast)
    if file.mode == "CMYK":
        inks = decode("CMYK", fast).astype(np.uint16)
        light = inks if "adobe" in file.info else 255 - inks
        return (light[..., :3] * light[..., 3:] // 255).astype(np.uint8)
    down, across = _subsampling(file, ratio, width)
    if fast and smooth and down * across > 1:
        pixels = decode("YCbCr", True)
        return _smoothed(pixels, down, across)
    return decode("RGB", fast)


def _subsampling(file: Any, ratio: int, width: int) -> tuple[int, int]:
    """By how much libjpeg would stretch the chroma smoothly, down and across."""
    factors = [(vertical, horizontal) for _, horizontal, vertical, _ in file.layer]
    if len(factors) != 3 or factors[1] != factors[2] or ratio == 8 or 0 in factors[1]:
        return 1, 1
    down, across = (luma // chroma for luma, chroma in zip(*factors[:2]))
    absorbed = math.gcd(down, across, ratio)  # by a larger inverse DCT
    down, across = down // absorbed, across // absorbed
    return (down, across) if {down, across} <= {1, 2} and (across == 1 or width > 4) else (1, 1)


def _blends(x: Array, axis: int, rounding: tuple[int, int]) -> tuple[Array, Array]:
    """Three parts of each sample with one of the sample before it, and with one of the next."""
    first, second = x * 3 + rounding[0], x * 3 + rounding[1]
    old, before, after = (each.swapaxes(0, axis) for each in (x, first, second))
    before[1:] += old[:-1]
    before[0] += old[0]
    after[:-1] += old[1:]
    after[-1] += old[-1]
    return first, second


def _smoothed(pixels: Array, down: int, across: int) -> Array:
    """RGB from YCbCr whose chroma is blocky. Each position within a block is done in turn."""
    chroma = np.moveaxis(pixels[::down, ::across, 1:], 2, 0).astype(np.int16, order="C")
    chroma -= 128
    if down == across:
        phases = [x >> 4 for rows in _blends(chroma, 1, (0, 0)) for x in _blends(rows, 2, (8, 7))]
    else:
        phases = [x >> 2 for x in _blends(chroma, across, (1, 2))]
    rgb = np.empty(pixels.shape, np.uint8)
    for (row, column), phase in zip(np.ndindex(down, across), phases):
        luma = pixels[row::down, column::across, 0].astype(np.int16)
        blue, red = phase[:, : luma.shape[0], : luma.shape[1]].astype(np.int32)
        for channel, scaled in enumerate((91881 * red, -22554 * blue - 46802 * red, 116130 * blue)):
            scaled += 1 << 15
            scaled >>= 16
            offset = scaled.astype(np.int16)
            offset += luma
            rgb[row::down, column::across, channel] = offset.clip(_BLACK, _WHITE, out=offset)
    return rgb
