"""tf.strings, under both libraries."""

import pytest

from tests.api.both import same, same_error

WORDS = ["The quick  fox", "", " naïve 日本 😀 "]
INPUTS = {
    "scalar": lambda tf: tf.constant(WORDS[2]),
    "vector": lambda tf: tf.constant(WORDS),
    "matrix": lambda tf: tf.constant([WORDS, WORDS[::-1]]),
    "ragged": lambda tf: tf.ragged.constant([WORDS, [], WORDS[:1]]),
}
OF_ANY_STRINGS = [
    lambda s, x: s.length(x, unit="UTF8_CHAR"),
    lambda s, x: s.lower(input=x),
    lambda s, x: s.upper(x, "utf-8"),
    lambda s, x: s.strip(x),
    lambda s, x: s.substr(x, 0, 3, unit="UTF8_CHAR"),
    lambda s, x: s.to_hash_bucket(x, 11),
    lambda s, x: s.to_hash_bucket_fast(x, num_buckets=1000),
    lambda s, x: s.to_hash_bucket_strong(x, 1000, [1, 2]),
    lambda s, x: s.to_number(s.as_string(s.length(x), width=4, fill="0")),
    lambda s, x: s.regex_full_match(x, r"\w.*"),
    lambda s, x: s.regex_replace(x, r"(\w)(\w)", r"\2\1", replace_global=False),
    lambda s, x: s.regex_replace(x, s.lower("E"), "3"),
    lambda s, x: s.join([x, "+", x], separator="/"),
    lambda s, x: s.reduce_join(x, separator="|"),
    lambda s, x: s.reduce_join(s.split(x), -1, separator="|"),
    lambda s, x: s.split(x),
    lambda s, x: s.split(x, " ", maxsplit=2),
    lambda s, x: s.bytes_split(x),
    lambda s, x: s.ngrams(s.split(x), [1, 2], pad_values=("<", ">")),
    lambda s, x: s.unicode_decode(x, "UTF-8"),
    lambda s, x: s.unicode_decode_with_offsets(x, "UTF-8"),
    lambda s, x: s.unicode_split(x, "UTF-8"),
    lambda s, x: s.unicode_split_with_offsets(x, "UTF-8"),
    lambda s, x: s.unicode_script(s.unicode_decode(x, "UTF-8")),
    lambda s, x: s.unicode_transcode(x, "UTF-8", "UTF-16-BE"),
    lambda s, x: s.unicode_encode(s.unicode_decode(x, "UTF-8"), "UTF-8"),
]


def plain(value):
    """TensorFlow gives some uniform axes as ragged ones, so only the nesting is compared."""
    if isinstance(value, tuple):
        return [plain(each) for each in value]
    if hasattr(value, "to_list"):
        return value.dtype, value.to_list()
    array = value.numpy()
    return value.dtype, array.tolist() if hasattr(array, "tolist") else array


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("function", OF_ANY_STRINGS)
def test_any_layout(function, kind):
    same(lambda tf: plain(function(tf.strings, INPUTS[kind](tf))))


def test_in_a_function_of_unknown_sizes():
    def script(tf):
        def everything(x):
            return [function(tf.strings, x) for function in OF_ANY_STRINGS]

        traced = tf.function(everything, [tf.TensorSpec([None], tf.string)], autograph=False)
        return list(map(plain, traced(WORDS)))

    same(script)


@pytest.mark.parametrize(
    "script",
    [
        lambda tf: tf.strings.split(WORDS),
        lambda tf: tf.strings.format("{} and {}", (tf.range(10), tf.constant("a"))),
        lambda tf: tf.strings.format("<{}>", tf.ones([2, 2])),
        lambda tf: tf.strings.reduce_join([WORDS, WORDS], 0, keepdims=True),
        lambda tf: tf.strings.reduce_join(tf.strings.split([WORDS, WORDS]), [1, 2], separator="-"),
        lambda tf: tf.strings.ngrams([WORDS, WORDS], 2, "_", pad_values="#", padding_width=1),
        lambda tf: tf.strings.ngrams([[WORDS], [WORDS]], 5, preserve_short_sequences=True),
        lambda tf: tf.strings.unicode_encode([[[71, 246]], [[9731, 65]]], "UTF-8"),
        lambda tf: tf.strings.unsorted_segment_join(WORDS, [1, 0, 1], 2, separator=":"),
        lambda tf: tf.as_string([1.5, 2.25], precision=1),
        lambda tf: tf.compat.v1.string_split(WORDS),
        lambda tf: tf.compat.v1.string_split(WORDS, "e ", False, result_type="RaggedTensor"),
        lambda tf: tf.compat.v1.strings.split(WORDS[0], "e"),
        lambda tf: tf.compat.v1.reduce_join([WORDS], reduction_indices=1, keep_dims=True),
    ],
)
def test_result(script):
    same(script)


@pytest.mark.parametrize(
    "script",
    [
        lambda tf: tf.strings.to_number("1x"),
        lambda tf: tf.strings.format("{} {}", [tf.constant(1)]),
        lambda tf: tf.strings.regex_replace("a", "(", ""),
        lambda tf: tf.strings.ngrams(WORDS, 0),
        lambda tf: tf.strings.ngrams(WORDS, 2, padding_width=1),
        lambda tf: tf.strings.unicode_decode(b"\xff", "UTF-8", errors="strict"),
        lambda tf: tf.strings.unicode_encode(65, "UTF-8"),
    ],
)
def test_error(script):
    same_error(script)
