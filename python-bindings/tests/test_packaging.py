"""A wheel works in a clean environment, away from the checkout and the build.

Each takes its libraries from this build, since compiling Kin again takes too long.
"""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import kin
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(kin._kin.__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]

CHECK = """
import importlib.metadata, pickle, sys
from pathlib import Path
import kin

package = Path(kin.__file__).parent
assert package.is_relative_to(sys.prefix)
assert importlib.metadata.version("kin") == kin.__version__
assert (package / "py.typed").exists() and (package / "_kin.pyi").exists()
assert str(package / "libKinCAPI.so") in Path("/proc/self/maps").read_text()
assert pickle.loads(pickle.dumps(kin.vectorize(lambda x: -x)))(2) == -2
"""


def run(*command, folder=None, **environment):
    inherited = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    done = subprocess.run(
        command,
        cwd=folder,
        env=inherited | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout


def build_wheel(source, folder, build=BUILD):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(*PIP, "wheel", *offline, "-w", folder, source, KIN_PREBUILT=str(build))
    (wheel,) = folder.glob("*.whl")
    return wheel


def make_environment(folder):
    """It has only the dependencies, which are linked to and not downloaded."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for name in ("cloudpickle", "numpy"):
        found = importlib.metadata.distribution(name)
        for top in {file.parts[0] for file in found.files} - {".."}:
            (packages / top).symlink_to(found.locate_file(top))
    return folder / "bin/python"


def make_repository(folder):
    """A repository with the checkout's present files. Returns its URL."""
    shutil.copytree(ROOT / "python-bindings", folder / "python-bindings")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Kin"]):
        run(*git, *words, folder=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("origin", ["checkout", "git"])
def test_a_wheel_runs_the_main_example(origin, tmp_path):
    source = ROOT if origin == "checkout" else make_repository(tmp_path / "clone")
    wheel = build_wheel(source, tmp_path / "wheels")
    python = make_environment(tmp_path / "environment")
    run(*PIP, "--python", python, "install", "--no-index", "--no-compile", wheel)
    page = (ROOT / "docs/guides/install.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    (tmp_path / "example.py").write_text(example + CHECK)
    run(python, "example.py", folder=tmp_path)


def test_a_build_without_the_extension_is_refused(tmp_path):
    with pytest.raises(AssertionError, match="KIN_PREBUILT must be"):
        build_wheel(ROOT, tmp_path, build=tmp_path)
