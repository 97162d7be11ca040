"""A wheel works in a clean environment, away from the checkout and the build.

Each takes Kin's compiler from this build, since compiling it again takes too long.
"""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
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
    return done.stdout


def build_wheel(source, folder, build=BUILD, variable="KIN_PREBUILT"):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    run(*PIP, "wheel", *offline, "-w", folder, source, **{variable: str(build)})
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


def install(wheel, folder):
    python = make_environment(folder)
    run(*PIP, "--python", python, "install", "--no-index", "--no-compile", wheel)
    return python


def run_main_example(python, folder, more=""):
    page = (ROOT / "docs/guides/install.md").read_text()
    example = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    (folder / "example.py").write_text(example + CHECK + more)
    run(python, "example.py", folder=folder)


@pytest.mark.parametrize("origin", ["checkout", "git"])
def test_a_wheel_runs_the_main_example(origin, tmp_path):
    source = ROOT if origin == "checkout" else make_repository(tmp_path / "clone")
    wheel = build_wheel(source, tmp_path / "wheels")
    run_main_example(install(wheel, tmp_path / "environment"), tmp_path)


@pytest.mark.parametrize("variable", ["KIN_PREBUILT", "KIN_BUNDLE"])
def test_a_folder_that_is_no_build_is_refused(variable, tmp_path):
    source = make_repository(tmp_path / "clone")
    with pytest.raises(AssertionError, match=f"{variable} must be"):
        build_wheel(source, tmp_path, tmp_path, variable)


@pytest.fixture(scope="module")
def bundled(tmp_path_factory):
    """The self-contained wheel, and the programs of an environment that has it."""
    folder = tmp_path_factory.mktemp("bundled")
    wheel = build_wheel(ROOT, folder, variable="KIN_BUNDLE")
    return wheel, install(wheel, folder / "environment").parent


def test_the_bundled_wheel_is_small_portable_and_licensed(bundled):
    wheel, _ = bundled
    assert wheel.stat().st_size <= 60 * 10**6
    report = run(sys.executable, "-m", "auditwheel", "show", wheel)
    assert int(re.search(r'tag:\s+"manylinux_2_(\d+)_', report)[1]) <= 36
    listed = " ".join(zipfile.ZipFile(wheel).namelist())
    for name in ("LLVM", "ROCm", "SLEEF", "SPIRV-Tools", "nanobind", "zstd"):
        assert f"dist-info/licenses/{name}" in listed


def test_the_bundled_wheel_loads_nothing_of_the_system_s(bundled, tmp_path):
    more = """
assert kin.jit(lambda x: np.arctan(x))(1.0) == math.pi / 4
maps = Path("/proc/self/maps").read_text()
assert "libLLVM" not in maps and "libMLIR" not in maps
assert str(package / "bundle/libsleef.so.3") in maps
assert np.allclose(kin.to_host(wave(kin.to_device(t, "spirv"))), wave(t))
"""
    run_main_example(bundled[1] / "python", tmp_path, more)


@pytest.mark.parametrize(
    "command",
    [
        "kin-opt --kin-to-llvm -o out",
        "kin-run --input=[[0,0],[0,64]] --input=2 --output=out",
        "kin-compile --hardware=aarch64 --emit=llvm -o out",
        "kin-compile --offload=spirv --emit=spv -o out",
        "kin-compile --offload=sm_90 --emit=ptx -o out",
        "kin-compile --offload=gfx90a --emit=hsaco -o out",
    ],
)
def test_a_bundled_tool_writes_what_the_build_s_does(command, bundled, tmp_path):
    tool, *flags = command.split()
    # The wheel does not look for NVIDIA's wheels in the build's Python.
    cuda = Path(sysconfig.get_path("purelib"), "nvidia/cu13")
    settings = {"CUDA_PATH": str(cuda), "KIN_CACHE_DIR": ""}
    outputs = []
    for folder in (bundled[1], BUILD / "bin"):
        example = ROOT / "docs/examples/stencil.mlir"
        run(folder / tool, example, *flags, folder=tmp_path, **settings)
        outputs.append((tmp_path / "out").read_bytes())
        (tmp_path / "out").unlink()
    assert outputs[0] == outputs[1]


def test_a_bundled_tool_refuses_a_plugin(bundled):
    plugin = f"--load-pass-plugin={BUILD}/lib/KinPlugin.so"
    with pytest.raises(AssertionError, match="build Kin's tools from source"):
        run(bundled[1] / "kin-opt", plugin, "--show-hardware")
