"""The functions whose name, arguments or meaning differ under `tf.compat.v1`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from tensorlet.api import (
    activations,
    convolution,
    creation,
    gathering,
    image_geometry,
    losses,
    norms,
    reductions,
    shaping,
)
from tensorlet.api.casting import cast
from tensorlet.api.wrappers import Name, chosen, convert_alike, one_op
from tensorlet.core import dtypes
from tensorlet.graph.context import apply, raw
from tensorlet.graph.tensor import Tensor


def _renaming(function: Callable[..., Any], **new_names: str) -> Callable[..., Any]:
    """`function`, which also takes some keyword arguments under their old names."""

    @functools.wraps(function)
    def renamed(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{new_names.get(key, key): kwargs[key] for key in kwargs})

    return renamed


_REDUCE = {"reduction_indices": "axis", "keep_dims": "keepdims"}
reduce_all = _renaming(reductions.reduce_all, **_REDUCE)
reduce_any = _renaming(reductions.reduce_any, **_REDUCE)
reduce_logsumexp = _renaming(reductions.reduce_logsumexp, **_REDUCE)
reduce_max = _renaming(reductions.reduce_max, **_REDUCE)
reduce_mean = _renaming(reductions.reduce_mean, **_REDUCE)
reduce_min = _renaming(reductions.reduce_min, **_REDUCE)
reduce_prod = _renaming(reductions.reduce_prod, **_REDUCE)
reduce_sum = _renaming(reductions.reduce_sum, **_REDUCE)
count_nonzero = _renaming(reductions.count_nonzero, input_tensor="input", **_REDUCE)
argmax = _renaming(reductions.argmax, dimension="axis")
argmin = _renaming(reductions.argmin, dimension="axis")
expand_dims = _renaming(shaping.expand_dims, dim="axis")
squeeze = _renaming(shaping.squeeze, squeeze_dims="axis")
zeros_like = _renaming(creation.zeros_like, tensor="input")
ones_like = _renaming(creation.ones_like, tensor="input")
norm = _renaming(norms.norm, keep_dims="keepdims")
moments = _renaming(norms.moments, keep_dims="keepdims")
l2_normalize = _renaming(norms.l2_normalize, dim="axis")
softmax = _renaming(activations.softmax, dim="axis")
log_softmax = _renaming(activations.log_softmax, dim="axis")
softmax_cross_entropy_with_logits_v2 = _renaming(
    losses.softmax_cross_entropy_with_logits, dim="axis"
)
conv1d = _renaming(convolution.conv1d, value="input")
conv2d = _renaming(convolution.conv2d, filter="filters")
conv3d = _renaming(convolution.conv3d, filter="filters")
conv2d_transpose = _renaming(convolution.conv2d_transpose, value="input", filter="filters")
avg_pool = _renaming(convolution.avg_pool2d, value="input")
max_pool = _renaming(convolution.max_pool2d, value="input")

placeholder_with_default = one_op(
    "PlaceholderWithDefault", "input; shape", "A placeholder that has a value unless it is fed."
)
in_top_k = one_op("InTopKV2", "predictions, targets, k", "Whether each target is in the top `k`.")
_RESIZE = "images, size; align_corners=False, half_pixel_centers=False"
resize_area = one_op("ResizeArea", "images, size; align_corners=False", "Resize by averaging.")
resize_bicubic = one_op("ResizeBicubic", _RESIZE, "Resize by bicubic interpolation.")
resize_bilinear = one_op("ResizeBilinear", _RESIZE, "Resize by bilinear interpolation.")
resize_nearest_neighbor = one_op("ResizeNearestNeighbor", _RESIZE, "Resize by picking pixels.")


class ResizeMethod:
    """The values of `method` in `resize`."""

    BILINEAR, NEAREST_NEIGHBOR, BICUBIC, AREA = range(4)


def resize(
    images: Any,
    size: Any,
    method: Any = ResizeMethod.BILINEAR,
    align_corners: bool = False,
    preserve_aspect_ratio: bool = False,
    name: Name = None,
) -> Tensor:
    """Resize to `[height, width]`, with pixel centres at whole coordinates."""
    named = {"bilinear": resize_bilinear, "nearest": resize_nearest_neighbor}
    named |= {"bicubic": resize_bicubic, "area": resize_area}
    function = chosen({**named, **dict(enumerate(named.values()))}, method, "method")
    x = image_geometry.as_image(images)
    target = image_geometry.target_size(x, size, preserve_aspect_ratio)
    return image_geometry.batched(lambda batch: function(batch, target, align_corners), x)


def where(condition: Any, x: Any = None, y: Any = None, name: Name = None) -> Tensor:
    """As `tf.where`, but nothing broadcasts, and a vector condition picks whole rows."""
    if x is None or y is None:
        return gathering.where(condition, x, y, name)
    return apply("Select", condition, x, y, name=name)


def div(x: Any, y: Any, name: Name = None) -> Tensor:
    """Python 2's division, which rounds integers down."""
    x, y = convert_alike(x, y)
    return apply("FloorDiv" if x.dtype.is_integer else "RealDiv", x, y, name=name)


def _cast_to(dtype: dtypes.DType) -> Callable[..., Tensor]:
    def to(x: Any, name: Name = None) -> Tensor:
        return cast(x, dtype, name)

    to.__doc__ = f"Cast to {dtype.name}."
    return to


to_float, to_double = _cast_to(dtypes.float32), _cast_to(dtypes.float64)
to_int32, to_int64 = _cast_to(dtypes.int32), _cast_to(dtypes.int64)


def dropout(
    x: Any,
    keep_prob: Any = None,
    noise_shape: Any = None,
    seed: Any = None,
    name: Name = None,
    rate: Any = None,
) -> Tensor:
    """Keep each element with probability `keep_prob`, or `1 - rate`."""
    if (keep_prob is None) == (rate is None):
        raise ValueError("Give either `keep_prob` or `rate`")
    return activations.dropout(
        x, 1.0 - keep_prob if rate is None else rate, noise_shape, seed, name
    )


def softmax_cross_entropy_with_logits(
    labels: Any = None,
    logits: Any = None,
    dim: int = -1,
    name: Name = None,
    axis: int | None = None,
) -> Tensor:
    """Softmax cross entropy, with no gradient for the labels."""
    along = dim if axis is None else axis
    return losses.softmax_cross_entropy_with_logits(raw.StopGradient(labels), logits, along, name)


def xw_plus_b(x: Any, weights: Any, biases: Any, name: Name = None) -> Tensor:
    """`matmul(x, weights) + biases`."""
    return raw.BiasAdd(raw.MatMul(x, weights), biases, name=name)


def _assigning(method: str, op: str) -> Callable[..., Any]:
    def assign(ref: Any, value: Any, *, name: Name = None, **options: Any) -> Any:
        if isinstance(ref, Tensor):  # a reference variable in an imported graph
            return apply(op, ref, value, name=name, **options)
        return getattr(ref, method)(value, name=name)

    assign.__name__, assign.__doc__ = method, f"`ref.{method}(value)`."
    return assign


assign = _assigning("assign", "Assign")
assign_add = _assigning("assign_add", "AssignAdd")
assign_sub = _assigning("assign_sub", "AssignSub")
