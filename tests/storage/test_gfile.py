"""One suite for every filesystem. It also runs on TensorFlow, which shows that it is right."""

import time

import pytest

import tensorlet
from tests.storage.conftest import new_folder


class Place:
    """A folder with the files a.txt, d/b.txt and d/e/c.bin."""

    def __init__(self, tf, top):
        self.gfile, self.errors, self.top = tf.io.gfile, tf.errors, top
        self.gfile.makedirs(self / "d/e")
        for name in ("a.txt", "d/b.txt", "d/e/c.bin"):
            self.write(name, "0123456789")

    def __truediv__(self, name):
        return self.gfile.join(self.top, name)

    def write(self, name, data, mode="w"):
        with self.gfile.GFile(self / name, mode) as file:
            file.write(data)

    def read(self, name, mode="r"):
        with self.gfile.GFile(self / name, mode) as file:
            return file.read()


@pytest.fixture(params=["tensorflow", "local", "memory", "s3"])
def place(request):
    tf = pytest.importorskip("tensorflow") if request.param == "tensorflow" else tensorlet
    return Place(tf, new_folder(request, request.param))


def test_reading_at_offsets(place):
    with place.gfile.GFile(place / "a.txt", "rb") as file:
        assert (file.read(2), file.tell(), file.size()) == (b"01", 2, 10)
        for offset, whence, expected in [(7, 0, b"78"), (-5, 1, b"45"), (-1, 2, b"9"), (0, 2, b"")]:
            file.seek(offset, whence)
            assert file.read(2) == expected


def test_lines_and_text(place):
    place.write("a.txt", "é\r\n\nlast")
    assert list(place.gfile.GFile(place / "a.txt")) == ["é\n", "\n", "last"]
    assert place.read("a.txt", "rb") == "é\r\n\nlast".encode()


def test_appending_and_flushing(place):
    with place.gfile.GFile(place / "a.txt", "a") as file:
        file.write(b"ab")
        file.flush()
        assert (place.read("a.txt"), file.tell()) == ("0123456789ab", 12)
        file.write("c")
    place.write("new", "x", "a")
    place.write("empty", "")
    assert [*map(place.read, ["a.txt", "new", "empty"])] == ["0123456789abc", "x", ""]


def test_listing_and_matching(place):
    gfile = place.gfile
    gfile.mkdir(place / "empty")
    gfile.mkdir(place / "empty")
    assert sorted(gfile.listdir(place.top)) == ["a.txt", "d", "empty"]
    assert gfile.listdir(place / "empty") == []
    walked = [(place / "d/e", [], ["c.bin"]), (place / "d", ["e"], ["b.txt"])]
    assert list(gfile.walk(place / "d", topdown=False)) == walked
    assert list(gfile.walk(place / "absent")) == []
    for pattern, names in {
        "*": "a.txt d empty",
        "*/?.txt": "d/b.txt",
        "d/*/[a-c].*": "d/e/c.bin",
        "[^a]": "d",
        "a.txt": "a.txt",
        "absent/*": "",
    }.items():
        assert sorted(gfile.glob(place / pattern)) == [place / name for name in names.split()]


def test_stat(place):
    gfile, stat = place.gfile, place.gfile.stat(place / "a.txt")
    assert (stat.length, stat.is_directory) == (10, False)
    assert abs(stat.mtime_nsec / 1e9 - time.time()) < 600
    assert gfile.stat(place / "d").is_directory
    paths = [place / name for name in ("a.txt", "d", "a")]
    assert [*map(gfile.exists, paths)] == [True, True, False]
    assert [*map(gfile.isdir, paths)] == [False, True, False]


def test_copying_renaming_and_deleting(place):
    gfile = place.gfile
    place.write("x", "new")
    gfile.copy(place / "x", place / "y")
    gfile.rename(place / "x", place / "a.txt", overwrite=True)
    gfile.rename(place / "d", place / "moved")
    assert sorted(gfile.listdir(place.top)) == ["a.txt", "moved", "y"]
    assert [*map(place.read, ["a.txt", "y", "moved/e/c.bin"])] == ["new", "new", "0123456789"]
    gfile.remove(place / "y")
    gfile.rmtree(place / "moved")
    gfile.rmtree(place / "a.txt")
    assert gfile.listdir(place.top) == []


MISUSES = {
    "NotFoundError": """
        GFile(absent).read(); stat(absent); remove(absent); rmtree(absent); listdir(absent);
        listdir(file); copy(absent,new); rename(absent,new); copy(absent,file,True)
    """,
    "AlreadyExistsError": "copy(file,other); rename(file,other)",
    "FailedPreconditionError": """
        GFile(folder).read(); GFile(folder,'w').write('x'); remove(folder); makedirs(file);
        rename(file,folder,True); rename(folder,file,True)
    """,
    "PermissionDeniedError": "GFile(file).write('x'); GFile(file,'w').read()",
    "InvalidArgumentError": """
        GFile(file,'x'); GFile(file).seek(-1); GFile(file).seek(0,3); rename(folder,folder+'/in')
    """,
    "OutOfRangeError": "GFile(file).seek(11)",
    "UnimplementedError": "stat('nosuch://a/b'); rename(file,'ram://elsewhere')",
}


def test_each_misuse_has_its_error_and_changes_nothing(place):
    paths = {"file": "a.txt", "other": "d/b.txt", "folder": "d", "absent": "no", "new": "new"}
    names = {name: place / path for name, path in paths.items()}
    expected = {call.strip(): kind for kind, calls in MISUSES.items() for call in calls.split(";")}
    raised = dict.fromkeys(expected)
    for call in expected:
        try:
            eval(f"gfile.{call}", {"gfile": place.gfile, **names})
        except place.errors.OpError as error:
            raised[call] = type(error).__name__
    assert raised == expected
    assert sorted(place.gfile.listdir(place.top)) == ["a.txt", "d"]
    assert place.read("a.txt") == "0123456789"


def test_a_file_of_several_ranges_goes_between_filesystems(url, tmp_path):
    gfile, data = tensorlet.compat.v1.gfile, bytes(range(251)) * 9000
    (tmp_path / "big").write_bytes(data)
    gfile.MakeDirs(url)
    gfile.Copy(tmp_path / "big", f"{url}/big")
    gfile.Copy(f"{url}/big", f"{url}/big", overwrite=True)
    assert gfile.Open(f"{url}/big", "rb").read() == data
