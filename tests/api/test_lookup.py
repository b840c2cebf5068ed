"""tf.lookup, under both libraries."""

import pytest
import tensorflow

import tensorlet
from tests.api.both import same, same_error


def letters(tf):
    return tf.lookup.KeyValueTensorInitializer(["a", "b", "c"], [0, 1, 2], value_dtype=tf.int64)


def in_each_layout(tf, table):
    ragged = tf.ragged.constant([["a", "zz"], [], ["c", "q"]])
    keys = [tf.constant("b"), ragged.to_tensor(), ragged, ragged.to_sparse()]
    return [table.lookup(each) for each in keys], table[keys[0]], table.size()


def test_static_table():
    same(lambda tf: in_each_layout(tf, tf.lookup.StaticHashTable(letters(tf), -1)))


def test_vocabulary():
    same(lambda tf: in_each_layout(tf, tf.lookup.StaticVocabularyTable(letters(tf), 5)))
    same(lambda tf: in_each_layout(tf, tf.lookup.StaticVocabularyTable(None, 5)))

    def of_integers(tf):
        entries = tf.lookup.KeyValueTensorInitializer([7, 9], [0, 1], tf.int64, tf.int64)
        table = tf.lookup.StaticVocabularyTable(entries, 50, lookup_key_dtype=tf.int32)
        return table.lookup(tf.constant([9, 8, -1]))

    same(of_integers)


def test_text_file(tmp_path):
    (tmp_path / "words").write_bytes(b"a\r\nb\r\nc")

    def script(tf):
        index = tf.lookup.TextFileIndex
        columns = tf.string, index.WHOLE_LINE, tf.int64, index.LINE_NUMBER
        lines = tf.lookup.TextFileInitializer(
            str(tmp_path / "words"), *columns, value_index_offset=2
        )
        return in_each_layout(tf, tf.lookup.StaticHashTable(lines, -1))

    same(script)


@pytest.mark.parametrize("default", [-1.0, [-1.0, -2.0]])
@pytest.mark.parametrize(
    ("kind", "reserved"), [("MutableHashTable", ()), ("DenseHashTable", ("<empty>", "<gone>"))]
)
def test_mutable_tables(kind, reserved, default):
    def script(tf):
        table = getattr(tf.lookup.experimental, kind)(tf.string, tf.float32, default, *reserved)
        table.insert(tf.constant(["a", "b"]), tf.stack([default, default]) * 3)
        table.remove(tf.constant(["a", "z"]))
        return table.lookup(tf.constant(["a", "b"])), table.size()

    same(script)


@pytest.mark.parametrize("loader", [tensorlet, tensorflow])
def test_tables_are_saved(loader, tmp_path):
    tf, words = tensorlet, tmp_path / "words"
    words.write_text("x\nb\n")
    model = tf.Module()
    lines = tf.lookup.TextFileInitializer(words, tf.string, -2, tf.int64, -1)
    model.tables = tables = [
        tf.lookup.StaticHashTable(letters(tf), -1),
        tf.lookup.StaticVocabularyTable(lines, 3),
        tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1),
        tf.lookup.experimental.DenseHashTable(tf.string, tf.int64, -1, "", "-"),
    ]
    for table in tables[2:]:
        table.insert(["x"], [7])
    signature = [tf.TensorSpec([None], tf.string)]
    model.find = tf.function(lambda x: tf.stack([table[x] for table in tables]), signature)
    tf.saved_model.save(model, tmp_path / "model")
    words.unlink()
    loaded = loader.saved_model.load(str(tmp_path / "model"))
    found = loaded.find(loader.constant(["b", "x"])).numpy().tolist()
    assert found == [[1, -1], [1, 0], [-1, 7], [-1, 7]]


def test_tables_in_a_session():
    def script(tf):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session:
            found = tf.lookup.StaticHashTable(letters(tf), -1).lookup(tf.constant(["c", "d"]))
            with pytest.raises(tf.errors.FailedPreconditionError):
                session.run(found)
            session.run(tf.compat.v1.tables_initializer())
            return found.shape, session.run(found)

    same(script)


@pytest.mark.parametrize(
    "script",
    [
        lambda tf: tf.lookup.StaticHashTable(letters(tf), -1).lookup(tf.constant(1)),
        lambda tf: tf.lookup.StaticHashTable(letters(tf), [1, 2]),
        lambda tf: tf.lookup.StaticVocabularyTable(letters(tf), 0),
        lambda tf: tf.lookup.StaticVocabularyTable(letters(tf), 1, lookup_key_dtype=tf.int64),
        lambda tf: tf.lookup.TextFileInitializer("words", tf.string, -1, tf.int64, -1),
        lambda tf: tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer("/no/such/file", tf.string, -2, tf.int64, -1), -1
        ),
    ],
)
def test_error(script):
    same_error(script)
