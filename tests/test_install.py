"""Installs tensorlet as users do, with only its declared dependencies and no compiler in reach.

The dependencies are linked in from this environment, so that no package index is needed.
"""

import importlib.metadata
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
OFFLINE = ["--no-index", "--no-deps", "--no-build-isolation"]


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository with the files that a build reads, as they are now."""
    folder = tmp_path_factory.mktemp("source")
    shutil.copytree(CHECKOUT / "src", folder / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    call(*git, "init")
    call(*git, "add", ".")
    call(*git, "commit", "--no-verify", "--no-gpg-sign", "--message=Snapshot")
    return folder


def link_dependencies(requirements, site_packages):
    for requirement in map(Requirement, requirements):
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        installed = importlib.metadata.distribution(requirement.name)
        assert requirement.specifier.contains(installed.version, prereleases=True)
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            if not (site_packages / top).exists():
                (site_packages / top).symlink_to(installed.locate_file(top))
        link_dependencies(installed.requires or (), site_packages)


def built_wheel(source, folder):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, source)
    [wheel] = folder.glob("tensorlet-*-py3-none-any.whl")
    return wheel


def git_url(source, folder):
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [built_wheel, git_url])
def test_run_works_once_installed(package, source, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    link_dependencies(project["dependencies"], site_packages)
    install = ["install", *OFFLINE, "--no-compile", "--ignore-installed", "--prefix", home]
    call(*PIP, *install, package(source, tmp_path))
    assert (site_packages / "tensorlet" / "py.typed").exists()

    # PATH leads to no compiler, and this Python to no TensorFlow.
    alone = {"cwd": tmp_path, "env": {"PATH": home / "bin", "TENSORLET_CACHE": tmp_path / "cache"}}
    python = home / "bin" / "python"
    find = "import importlib.util as u; print(u.find_spec('tensorflow'))"
    assert call(python, "-c", find, **alone) == "None\n"
    examples = CHECKOUT / "examples"
    demo = ["run", examples / "digits", "--input", f"image={examples / 'digit.png'}"]
    assert "largest at 7" in call(python, home / "bin" / "tensorlet", *demo, **alone)
