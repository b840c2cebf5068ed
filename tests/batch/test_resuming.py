"""Stopping, resuming, and what is and is not scored again."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.batch.models import parts, read_rows, save_model, scored_orders, write_orders

LINE = "--data in --keep id --part-rows 2"


@pytest.fixture
def rerun(batch):
    """After a first run on rows 0 to 8 in two files: runs again, and counts the rows kept."""
    write_orders("in/b.csv", range(5))
    write_orders("in/d.csv", range(5, 9))
    assert batch(LINE).status == 0

    def run(more="", **options):
        before = {(part.stat().st_ino, part.stat().st_mtime_ns) for part in parts()}
        outcome = batch(f"{LINE} {more}", **options)
        assert outcome.status == 0, outcome.err
        kept = [part for part in parts() if (part.stat().st_ino, part.stat().st_mtime_ns) in before]
        count = len(read_rows(*kept)) if kept else 0
        assert (f"{count} rows kept" in outcome.out) == bool(count)
        return count

    return run


def test_nothing_unchanged_is_scored_again(rerun, model):
    assert rerun() == 9
    write_orders("in/b.csv", range(5))
    assert rerun(model=shutil.copytree(model, "copy")) == 9
    assert rerun("--rejects bad.jsonl") == 9
    assert read_rows() == scored_orders(range(9)) and read_rows("bad.jsonl") == []


@pytest.mark.parametrize(
    ("name", "numbers", "kept", "wanted"),
    [
        ("b", [0, 1, 2, 7, 4], 7, [0, 1, 2, 7, 4, 5, 6, 7, 8]),
        ("b", [0, 1], 6, [0, 1, 5, 6, 7, 8]),
        ("d", range(5, 12), 9, range(12)),
        ("a", [20], 9, [20, *range(9)]),
    ],
    ids=["edited", "shortened", "appended to", "added"],
)
def test_only_changed_rows_are_scored_again(rerun, name, numbers, kept, wanted):
    old = os.stat("in/b.csv")
    write_orders(f"in/{name}.csv", numbers)
    os.utime(f"in/{name}.csv", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert rerun() == kept
    assert read_rows() == scored_orders(wanted)
    assert rerun() == len(wanted)


def test_the_parts_of_a_removed_file_go(rerun):
    os.remove("in/b.csv")
    assert rerun() == 4
    assert read_rows() == scored_orders(range(5, 9))


def test_files_that_swap_places(rerun, scored):
    assert scored(f"--data in/d.csv {LINE}") == scored_orders([5, 6, 7, 8, 0, 1, 2, 3, 4])


def test_another_model_leaves_nothing_standing(rerun):
    save_model("other", scale=3.0)
    assert rerun(model="other") == 0
    assert [row["total"] for row in read_rows()] == [4 * n for n in range(9)]


@pytest.mark.parametrize(
    "option",
    ["--keep count", "--format jsonl", "--part-rows 9", "--input count=1", "--column count=id"],
)
def test_another_option_leaves_nothing_standing(rerun, option):
    assert rerun(option) == 0
    assert len(read_rows()) == 9


def test_damaged_parts_and_receipts_are_made_again(rerun):
    first, second, third, *_ = parts()
    first.unlink()
    second.write_bytes(second.read_bytes().replace(b"002", b"999"))
    Path(f"out/.tensorlet-batch/{third.name}.receipt").write_text("{")
    assert rerun() == 4
    assert read_rows() == scored_orders(range(9))


def test_stale_parts_go_even_if_the_new_run_stops(rerun, batch):
    write_orders("in/b.csv", [10, 11, 12])
    Path("in/b.csv").write_text(Path("in/b.csv").read_text() + "bad\n")
    assert batch(LINE).status == 65
    assert read_rows() == scored_orders([10, 11, 5, 6, 7, 8])
    assert not Path("out/_SUCCESS").exists()
    assert rerun("--rejects bad.jsonl") == 6
    os.remove("bad.jsonl")
    assert rerun("--rejects bad.jsonl") == 7
    assert [row["line"] for row in read_rows("bad.jsonl")] == [5]
    assert batch(LINE).status == 65


def test_the_users_files_are_left_alone(rerun, batch):
    mine = [Path("out", name) for name in ("notes.txt", "old.parquet", "_part-0.parquet")]
    for path in mine:
        path.write_text("mine")
    assert rerun("--format csv") == 0
    mine.append(Path("out/part-000007-000000.csv"))
    mine[-1].write_text("mine")
    outcome = batch(LINE)
    assert outcome.status == 73 and "part-000007-000000.csv is in the way" in outcome.err
    assert [path.read_text() for path in mine] == ["mine"] * 4


def test_a_record_from_a_later_release_is_not_touched(rerun, batch):
    receipt = min(Path("out/.tensorlet-batch").glob("*.receipt"))
    receipt.write_text(json.dumps({"version": 2}))
    assert "A later tensorlet" in batch(LINE).err
    assert read_rows() == scored_orders(range(9))


def started(model, line, **options):
    command = [sys.executable, "-m", "tensorlet", "batch", model, "--output", "out", *line.split()]
    return subprocess.Popen(command, text=True, **options)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_resumes(batch, model, stop):
    write_orders("a.csv", range(30_000))
    line = "--data a.csv --keep id --part-rows 300 --batch-size 10"
    with started(model, line, stderr=subprocess.PIPE) as process:
        while len(parts()) < 2 and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        rival = batch(line)
        process.send_signal(stop)
        process.send_signal(signal.SIGCONT)
        error = process.stderr.read()
    assert rival.status == 75 and "Another run" in rival.err
    if stop == signal.SIGINT:
        assert process.returncode == 130 and "resumes" in error and "Traceback" not in error
    done = read_rows()
    assert done == scored_orders(range(len(done))) and len(done) < 30_000
    assert f"{len(done):,} rows kept" in batch(line).out
    assert read_rows() == scored_orders(range(30_000))
    assert not list(Path("out").rglob("draft-*"))


def test_a_terminal_gets_a_progress_bar(batch, model):
    write_orders("a.csv", range(1500))
    ours, theirs = pty.openpty()
    shown = b""
    with started(model, "--data a.csv", stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", 0) as terminal:
            while data := terminal.read(4096):
                shown += data
    assert b"100%" in shown and b"1,500 rows" in shown
