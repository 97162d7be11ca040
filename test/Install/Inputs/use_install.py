"""Installs a build, moves it, and builds two outside projects against it."""

import argparse
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
for name in ("build", "toy", "consumer", "--cmake", "--cc", "--cxx"):
    parser.add_argument(name, type=Path)
arguments = parser.parse_args()


def run(*command):
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}"
    return done.stdout


def build(source, folder, prefix):
    shutil.copytree(source, folder)
    flags = [
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DCMAKE_C_COMPILER={arguments.cc}",
        f"-DCMAKE_CXX_COMPILER={arguments.cxx}",
    ]
    run(arguments.cmake, "-GNinja", "-S", folder, "-B", folder / "build", *flags)
    run(arguments.cmake, "--build", folder / "build")
    return folder / "build"


def check_plugin(prefix, built):
    print("= plugin")
    loads = [
        f"--load-{kind}-plugin={built}/libplugin.so" for kind in ("dialect", "pass")
    ]
    flags = [arguments.consumer / "sine.mlir", "--hardware=plugged", *loads]
    print(run(prefix / "bin/kin-run", *flags), end="")
    print(
        run(
            prefix / "bin/kin-run", *flags, "--pass-pipeline=builtin.module(fold-first)"
        )
    )
    print(run(prefix / "bin/kin-compile", *flags, "--emit=llvm", "-o", "-"))
    print(run(prefix / "bin/kin-opt", "--show-hardware", *loads))


def check_accelerator(prefix, folder):
    print("= acme")
    shutil.copytree(arguments.toy.parent / "acme", folder)
    flags = ["-shared", "-fPIC", f"-I{prefix}/include", *folder.glob("*.c")]
    run(arguments.cc, *flags, "-o", folder / "libacme.so")
    flags = [folder / "model.mlir", f"--libraries={folder}/acme.mlir", "--offload=acme"]
    data = "--input=[[1, 2, 3, 4], [-4, 0, 1, -2]]"
    print(run(prefix / "bin/kin-run", *flags, data, "--profile"))
    run(prefix / "bin/kin-compile", *flags, "--emit=shared", "-o", folder / "model.so")


def check(scratch):
    run(arguments.cmake, "--install", arguments.build, "--prefix", scratch / "first")
    prefix = (scratch / "first").rename(scratch / "moved")
    checkout = str(Path(__file__).resolve().parents[3])
    for path in prefix.rglob("*.cmake"):
        assert checkout not in path.read_text(), f"{path} names the checkout"
    for path in [*prefix.glob("bin/*"), *prefix.rglob("*.so")]:
        dynamic = run("llvm-readelf", "-d", path)
        assert str(arguments.build) not in dynamic, f"{path} names the build"

    print("= tools")
    dpu = arguments.toy.parent / "dpu.mlir"
    print(run(prefix / "bin/kin-run", dpu, "--input=7", "--input=3"))
    run(prefix / "bin/kin-compile", dpu, "--emit=shared", "-o", scratch / "dpu.so")
    (plugin,) = prefix.rglob("KinPlugin.so")
    loads = [f"--load-{kind}-plugin={plugin}" for kind in ("dialect", "pass")]
    print(run("mlir-opt", dpu, *loads, "--pass-pipeline=builtin.module(kin-resolve)"))

    print("= consumers")
    built = build(arguments.consumer, scratch / "consumer", prefix)
    link = run("ninja", "-C", built, "-t", "commands", "resolve")
    print(*sorted(set(re.findall(r"libKin\w+\.a", link))))
    print(run(built / "resolve") + run(built / "parent"))

    check_plugin(prefix, built)
    check_accelerator(prefix, scratch / "acme")

    toy = build(arguments.toy, scratch / "toy", prefix) / "toy"
    inputs = [
        "[[1, 2, 3], [4, 5, 6]]",
        "[[-1, 0], [0, 1], [1, 0.5]]",
        "[[-3, 1], [0, 0]]",
    ]
    for hardware in ("cpu", "npu"):
        print("= toy on", hardware)
        print(run(toy, arguments.toy / "layer.mlir", hardware, *inputs))


with tempfile.TemporaryDirectory() as folder:
    check(Path(folder))
