"""Families of single layers with random shapes and attributes. See `drawing.example_of`."""

import itertools

import numpy as np

import tensorlet as tf

raw = tf.raw_ops


def cancelling(family):
    """Its sums of terms near 1 may all come out near 0."""
    family.floor = 1
    return family


def _with_weights(draw, layer, x, weights):
    """Weights are a constant, which is packed, or else an argument."""
    return (lambda x: layer(x, weights), x) if draw.chance(0.6) else (layer, x, weights)


def _epilogue(draw, channels):
    scale, shift = draw.normal(channels), draw.normal(channels)
    return draw.pick(
        lambda y: y,
        lambda y: tf.nn.relu(y + shift),
        lambda y: tf.nn.relu6((y - shift) * scale + shift),
        lambda y: y * tf.sigmoid(y),
        lambda y: (y, y * scale + shift),
    )


def _gradients(layer):
    """The gradients of half the sum of a layer's squares."""

    def gradients(*sources):
        with tf.GradientTape() as tape:
            tape.watch(sources)
            y = layer(*sources)
        return tape.gradient(y, sources, y)

    return gradients


@cancelling
def matmul(draw):
    rows, depth = draw.free(1, draw.pick(8, 200)), draw.size(1, draw.pick(20, 200, 1500))
    columns = draw.size(1, draw.pick(20, 300))
    flip_a, flip_b, finish = draw.chance(0.3), draw.chance(0.3), _epilogue(draw, columns)
    a = draw.normal(*[rows, depth][:: -1 if flip_a else 1])
    b = draw.normal(*[depth, columns][:: -1 if flip_b else 1]) / np.float32(depth**0.5)
    return _with_weights(draw, lambda a, b: finish(tf.matmul(a, b, flip_a, flip_b)), a, b)


@cancelling
def batch_matmul(draw):
    batch = [draw.free(1, 4) for _ in range(draw.between(1, 2))]
    rows, depth, columns = draw.free(1, 40), draw.free(1, draw.pick(40, 700)), draw.free(1, 100)
    flip_a, flip_b = draw.chance(0.3), draw.chance()
    left, right = ([size if draw.chance(0.8) else 1 for size in batch] for _ in range(2))
    a = draw.normal(*left, *[rows, depth][:: -1 if flip_a else 1])
    b = draw.normal(*right[draw.between(0, 1) :], *[depth, columns][:: -1 if flip_b else 1])
    return lambda a, b: raw.BatchMatMulV2(x=a, y=b, adj_x=flip_a, adj_y=flip_b), a, b


@cancelling
def einsum(draw):
    sizes = dict(zip("abcde", draw.shape(5, 200_000)))
    terms = ["".join("abcde"[i] for i in draw.subset(5)[:4]) for _ in range(draw.pick(1, 2, 2, 2))]
    used = sorted(set("".join(terms)))
    output = "".join(used[i] for i in draw.subset(len(used)))
    equation = f"{','.join(terms)}->{output}"
    operands = [draw.normal(*map(sizes.get, term)) for term in terms]
    return lambda *operands: raw.Einsum(inputs=operands, equation=equation) + 1, *operands


def attention(draw):
    batch, length, heads = draw.free(1, 3), draw.free(1, 70), draw.between(1, 4)
    width = draw.size(1, 40)
    weights = [draw.normal(heads * width, heads, width) / np.float32(width) for _ in range(3)]
    masked = draw.chance()

    def layer(x):
        q, k, v = (raw.Einsum(inputs=[x, w], equation="btc,chd->bthd") for w in weights)
        scores = raw.Einsum(inputs=[q, k], equation="bthd,bshd->bhts") * 0.5
        if masked:
            scores += (tf.linalg.band_part(tf.ones_like(scores), -1, 0) - 1) * 1e9
        mixed = raw.Einsum(inputs=[tf.nn.softmax(scores), v], equation="bhts,bshd->bthd")
        return x + tf.reshape(mixed, tf.shape(x))

    return layer, draw.normal(batch, length, heads * width)


class _Window:
    """Random attributes for a convolution or a pool, and an image that they fit."""

    def __init__(self, draw, rank, channels, *, pools=False, even_strides=False):
        self.taps = [draw.pick(1, 2, 3, 3, 5 if rank < 3 else 2) for _ in range(rank)]
        strides = [draw.pick(1, 1, 2, 3) for _ in range(rank)]
        strides = strides[:1] * rank if even_strides else strides
        dilations = [1 if pools else draw.pick(1, 1, 1, 2) for _ in range(rank)]
        padding = draw.pick("SAME", "VALID", "SAME" if pools or rank == 3 else "EXPLICIT")
        spans = [(taps - 1) * step + 1 for taps, step in zip(self.taps, dilations)]
        most = 20 if rank == 2 else 5
        sizes = [draw.free(1 if padding == "SAME" else span, span + most) for span in spans]
        first = draw.chance(0.25)

        def spread(batch, spatial, channels):
            return [batch, channels, *spatial] if first else [batch, *spatial, channels]

        self.image = draw.normal(*spread(draw.free(1, 3), sizes, channels))
        self.is_channels_last = not first
        self.attrs = {
            "strides": spread(1, strides, 1),
            "padding": padding,
            "data_format": "".join(spread("N", "DHW"[-rank:], "C")),
        }
        self.attrs |= {"ksize": spread(1, self.taps, 1)} if pools else {}
        self.attrs |= {} if pools else {"dilations": spread(1, dilations, 1)}
        if padding == "EXPLICIT":
            margins = [[draw.between(0, 3), draw.between(0, 3)] for _ in range(rank)]
            self.attrs["explicit_paddings"] = np.ravel(spread([0, 0], margins, [0, 0])).tolist()


def _convolution(draw, groups):
    rank, depth = draw.pick(2, 2, 2, 3), draw.size(1, 40 // groups)
    window, op = _Window(draw, rank, depth * groups), raw.Conv2D if rank == 2 else raw.Conv3D
    filters = draw.normal(*window.taps, depth, groups * draw.size(1, 80 // groups))
    filters /= np.float32(filters[..., 0].size ** 0.5)
    return lambda x, w: op(input=x, filter=w, **window.attrs), window, filters


def _finished(draw, layer, window, filters, channels):
    finish = _epilogue(draw, channels) if window.is_channels_last else tf.nn.relu
    return _with_weights(draw, lambda x, w: finish(layer(x, w)), window.image, filters)


@cancelling
def convolution(draw):
    layer, window, filters = _convolution(draw, draw.pick(1, 1, 1, 2, 3))
    return _finished(draw, layer, window, filters, filters.shape[-1])


@cancelling
def convolution_gradients(draw):
    layer, window, filters = _convolution(draw, draw.pick(1, 1, 1, 2))
    return _with_weights(draw, _gradients_of_both(layer), window.image, filters)


def _gradients_of_both(layer):
    return lambda x, w: _gradients(layer)(x, tf.convert_to_tensor(w))


@cancelling
def convolution_1d(draw):
    taps, depth, stride = draw.between(1, 9), draw.size(1, 70), draw.pick(1, 1, 2, 4)
    dilation, padding = draw.pick(1, 2, 8) if stride == 1 else 1, draw.pick("SAME", "VALID")
    x = draw.normal(draw.free(1, 3), draw.free(taps * dilation, 150), depth)
    filters = draw.normal(taps, depth, draw.size(1, 70))
    return _with_weights(
        draw, lambda x, w: tf.nn.conv1d(x, w, stride, padding, dilations=dilation), x, filters
    )


@cancelling
def wide_3x3(draw):
    """Two layers of the kind that Winograd's method suits."""
    widths = [draw.size(16, 200) for _ in range(3)]
    x = draw.normal(draw.free(1, 2), draw.free(5, 30), draw.free(5, 30), widths[0])
    first, second = (
        draw.normal(3, 3, depth, width) / np.float32(3 * depth**0.5)
        for depth, width in itertools.pairwise(widths)
    )
    paddings = [draw.pick("SAME", "VALID") for _ in range(2)]
    shift, finish = draw.normal(widths[1]), _epilogue(draw, widths[2])

    def layers(x):
        y = tf.nn.relu(tf.nn.conv2d(x, first, 1, paddings[0]) + shift)
        return finish(tf.nn.conv2d(y, second, 1, paddings[1]))

    return layers, x


@cancelling
def narrow_convolutions(draw):
    """Two large layers with few channels, whose vectors hold several pixels."""
    widths, taps = [draw.size(3, 9), draw.size(1, 8), draw.size(1, 8)], draw.pick(3, 5, 7)
    x = draw.normal(draw.free(1, 2), draw.free(90, 120), 24 * draw.between(4, 6), widths[0])
    first, second = (
        draw.normal(taps, taps, depth, width) / np.float32(taps * depth**0.5)
        for depth, width in itertools.pairwise(widths)
    )
    stride, padding = draw.pick(1, 1, 2), draw.pick("SAME", "VALID")
    shift, finish = draw.normal(widths[1]), _epilogue(draw, widths[2])

    def layers(x):
        y = tf.nn.relu(tf.nn.conv2d(x, first, 1, "SAME") + shift)
        return finish(tf.nn.conv2d(y, second, stride, padding))

    return layers, x


@cancelling
def narrow_groups(draw):
    groups, depth, width = draw.pick(4, 6, 15, 32), draw.between(2, 8), draw.pick(1, 2, 3, 4, 8)
    x = draw.normal(draw.free(1, 2), draw.free(40, 60), draw.free(40, 60), groups * depth)
    filters, finish = draw.normal(3, 3, depth, groups * width), _epilogue(draw, groups * width)
    return lambda x: finish(tf.nn.conv2d(x, filters / np.float32(4), 1, "SAME")), x


@cancelling
def deep_products(draw):
    """Gradients of weights, which sum over a large batch or many pixels."""
    x = draw.normal(draw.free(2, 20), draw.free(12, 30), draw.free(12, 30), draw.size(1, 12))
    filters, weights = draw.normal(3, 3, x.shape[3], 6) / np.float32(9), draw.normal(6, 20)

    def gradients(x, filters, weights):
        return _gradients(lambda f, w: tf.nn.conv2d(x, f, 1, "SAME") @ w)(filters, weights)

    return gradients, x, filters, weights


def _depthwise(draw):
    channels = draw.size(1, 70)
    window = _Window(draw, 2, channels, even_strides=True)
    filters = draw.normal(*window.taps, channels, draw.pick(1, 1, 1, 2, 3))
    return (
        lambda x, w: raw.DepthwiseConv2dNative(input=x, filter=w, **window.attrs),
        window,
        filters,
    )


@cancelling
def depthwise(draw):
    layer, window, filters = _depthwise(draw)
    return _finished(draw, layer, window, filters, filters[0, 0].size)


@cancelling
def depthwise_gradients(draw):
    layer, window, filters = _depthwise(draw)
    return _with_weights(draw, _gradients_of_both(layer), window.image, filters)


@cancelling
def inverted_residual(draw):
    narrow, wide, taps, stride = (
        draw.size(4, 40),
        draw.size(8, 150),
        *map(draw.pick, (3, 1), (5, 2)),
    )
    x = draw.normal(draw.free(1, 2), draw.free(1, 60), draw.free(1, 60), narrow)
    expand, project = draw.normal(1, 1, narrow, wide) / 4, draw.normal(1, 1, wide, narrow) / 8
    filters, shift = draw.normal(taps, taps, wide, 1) / 3, draw.normal(wide)

    def block(x):
        y = tf.nn.relu6(tf.nn.conv2d(x, expand, 1, "SAME") + shift)
        y = tf.nn.depthwise_conv2d(y, filters, [1, stride, stride, 1], "SAME")
        y = tf.nn.conv2d(tf.nn.relu6(y + shift), project, 1, "SAME")
        return y + x if stride == 1 else y

    return block, x


@cancelling
def stem(draw):
    """A convolution straight into a window, then squeeze and excitation, at fixed sizes."""
    narrow, wide, stride = draw.size(1, 24), draw.size(16, 100), draw.pick(1, 2)
    x = draw.normal(draw.free(1, 3), draw.size(8, 70), draw.size(8, 70), narrow)
    first = draw.normal(*draw.pick((1, 1), (3, 3)), narrow, wide) / np.float32(2 * narrow**0.5)
    filters, gate = draw.normal(3, 3, wide, 1) / 3, draw.normal(1, 1, wide, wide) / 4
    last = draw.normal(1, 1, wide, draw.size(1, 40)) / 8
    step, padding = draw.pick(1, 2), draw.pick("SAME", "VALID")
    margins = [[0, 0], *([draw.between(0, 1), draw.between(0, 2)] for _ in range(2)), [0, 0]]
    window = draw.pick(
        lambda y: tf.nn.depthwise_conv2d(y, filters, [1, stride, stride, 1], padding),
        lambda y: tf.nn.max_pool2d(y, 3, stride, padding),
        lambda y: tf.nn.avg_pool2d(y, 2, stride, padding),
    )

    def layers(x):
        y = window(tf.pad(tf.tanh(tf.nn.conv2d(x, first, step, "SAME") - 0.5), margins))
        scale = tf.sigmoid(tf.nn.conv2d(tf.reduce_mean(y, [1, 2], True), gate, 1, "SAME"))
        return tf.nn.conv2d(y * scale, last, 1, "SAME")

    return layers, x


@cancelling
def dense_block(draw):
    """Concatenations within concatenations, each of which has other readers too."""
    depth, growth = draw.size(1, 40), draw.size(1, 33)
    x = draw.normal(draw.free(1, 2), draw.free(1, 14), draw.free(1, 14), depth)
    steps = [
        (draw.normal(*draw.pick((1, 1), (3, 3)), depth + n * growth, growth) / 16, draw.pick(1, -1))
        for n in range(3)
    ]
    returned = draw.subset(4)

    def block(x):
        levels = [x]
        for filters, order in steps:
            grown = tf.tanh(tf.nn.conv2d(levels[-1], filters, 1, "SAME"))
            levels.append(tf.concat([levels[-1], grown][::order], 3))
        padded = tf.pad(levels[-1], [[0, 0], [1, 0], [0, 2], [0, 0]], constant_values=2)
        return tf.nn.avg_pool2d(padded, 2, 1, "SAME"), [levels[n] for n in returned]

    return block, x


def _pool(draw):
    rank = draw.pick(2, 2, 2, 3)
    window = _Window(draw, rank, draw.size(1, 40), pools=True)
    op = draw.pick(
        *{
            2: [raw.MaxPool, lambda input, **attrs: raw.AvgPool(value=input, **attrs)],
            3: [raw.MaxPool3D, raw.AvgPool3D],
        }[rank]
    )
    return lambda x: op(input=x, **window.attrs) * 2, window.image


@cancelling
def pool(draw):
    return _pool(draw)


@cancelling
def pool_gradient(draw):
    layer, image = _pool(draw)
    return _gradients(layer), image.round(1)  # with ties


@cancelling
def reduction(draw):
    shape = draw.shape(draw.between(1, 4), draw.pick(500, 60_000))
    axes, keep = draw.subset(len(shape)), draw.chance()
    dtype = draw.pick(np.float32, np.float32, np.float64, np.int32, np.int64, np.uint8, np.int16)
    x = draw.integers(-9, 10, *shape, dtype=dtype)
    rule = draw.pick(
        lambda x: tf.reduce_sum(x, axes, keep),
        lambda x: tf.reduce_max(x, axes, keep),
        lambda x: tf.reduce_min(x, axes, keep),
        lambda x: tf.reduce_mean(tf.cast(x, tf.float32), axes, keep),
        lambda x: tf.reduce_prod(tf.cast(x > 0, tf.int32) * 2 - 1, axes, keep),
        lambda x: (tf.reduce_all(x < 9, axes, keep), tf.reduce_any(x > 8, axes, keep)),
        lambda x: (tf.argmax(x, axes[0]), tf.argmin(x, axes[-1], tf.int32)),
    )
    return lambda x: rule(x + x), x


def cumulative_sum(draw):
    shape = draw.shape(draw.between(1, 3), draw.pick(100, 5000))
    x = draw.integers(-9, 10, *shape, dtype=draw.pick(np.int32, np.int64, np.uint8))
    options = draw.between(-len(shape), len(shape) - 1), draw.chance(), draw.chance()
    return lambda x: tf.cumsum(x, *options) * x, x


@cancelling
def normalization(draw):
    shape = draw.shape(draw.between(1, 3), draw.pick(500, 60_000))
    axis = draw.pick(-1, -1, draw.between(0, len(shape) - 1))

    def layer_norm(x):
        centred = x - tf.reduce_mean(x, axis, True)
        return centred * tf.math.rsqrt(tf.reduce_mean(centred * centred, axis, True) + 0.1)

    rule = draw.pick(
        lambda x: tf.math.log(tf.nn.softmax(x, axis)),
        lambda x: tf.nn.log_softmax(x, axis),
        lambda x: tf.reduce_logsumexp(x, axis),
        layer_norm,
        _gradients(layer_norm),
    )
    return rule, draw.normal(*shape) * 3


def gather(draw):
    shape = draw.shape(draw.between(1, 4), 3000)
    dtype, kind = draw.pick(np.float32, np.int64, np.uint8, bool), draw.pick(np.int32, np.int64)
    x, axis = draw.integers(0, 100, *shape, dtype=dtype), draw.between(0, len(shape) - 1)
    picked, batch_dims = draw.shape(draw.between(0, 2), 60), draw.between(0, axis)
    if draw.chance(0.3):
        parts = [draw.integers(0, size, *picked, dtype=kind) for size in shape[: axis + 1]]
        return lambda x, i: raw.GatherNd(params=x, indices=i), x, np.stack(parts, -1)
    indices = draw.integers(0, shape[axis], *shape[:batch_dims], *picked, dtype=kind)
    return (
        lambda x, i: raw.GatherV2(params=x, indices=i, axis=axis, batch_dims=batch_dims),
        x,
        indices,
    )


@cancelling
def resize(draw):
    x = draw.normal(draw.free(1, 2), draw.free(1, 30), draw.free(1, 30), draw.size(1, 20))
    op = draw.pick(raw.ResizeBilinear, raw.ResizeNearestNeighbor)
    attrs = draw.pick({}, {"align_corners": True}, {"half_pixel_centers": True})
    size, factor = [draw.size(1, 50), draw.size(1, 50)], draw.pick(0, 0, 2, 3, 4)
    return lambda x: op(images=x, size=tf.shape(x)[1:3] * factor if factor else size, **attrs), x


@cancelling
def crop(draw):
    """Many boxes end on the image's edge, where rounding decides what is inside."""
    x = draw.normal(draw.free(1, 3), draw.free(1, 30), draw.free(1, 30), draw.size(1, 20))
    count, size = draw.free(1, 20), [draw.size(1, 15), draw.size(1, 15)]
    boxes = np.clip(draw.normal(count, 4) / 2 + 0.5, -0.25, 1)
    attrs = {"method": draw.pick("bilinear", "bilinear", "nearest"), "extrapolation_value": 7}

    def crops(x, boxes, owners):
        return raw.CropAndResize(image=x, boxes=boxes, box_ind=owners, crop_size=size, **attrs)

    return crops, x, boxes, draw.integers(0, len(x), count)


FAMILIES = [
    *(matmul, batch_matmul, einsum, attention, convolution, convolution_gradients, convolution_1d),
    *(wide_3x3, depthwise, depthwise_gradients, inverted_residual, pool, pool_gradient),
    *(stem, dense_block, crop, narrow_convolutions, narrow_groups, deep_products),
    *(reduction, cumulative_sum, normalization, gather, resize),
]
