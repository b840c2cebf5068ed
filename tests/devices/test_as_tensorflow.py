import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).with_name("observations.py")


@pytest.fixture(scope="module")
def seen():
    def under(library):
        done = subprocess.run([sys.executable, SCRIPT, library], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return under("tensorlet"), under("tensorflow")


@pytest.mark.parametrize("name", re.findall(r"@observe\ndef (\w+)", SCRIPT.read_text()))
def test_devices_behave_as_in_tensorflow(seen, name):
    ours, theirs = seen
    assert not str(theirs[name]).endswith("Error"), "the whole observation failed"
    assert ours[name] == theirs[name]
