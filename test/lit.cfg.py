"""Configures Kin's lit suite. Run it with `lit build/test`."""

import atexit
import os
import shutil
import tempfile

import lit.formats

source, build = config.kin_source_dir, config.kin_build_dir

config.name = "Kin"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "bench"]
# Emulator/Inputs/emulate.py runs a copy of the tests, in a folder of its own.
config.tests_root = lit_config.params.get("tests_root", source)
config.output_root = lit_config.params.get("output_root", build)
config.test_source_root = f"{config.tests_root}/test"
config.test_exec_root = f"{config.output_root}/test"
config.environment["PATH"] = os.pathsep.join(
    [f"{build}/bin", config.llvm_tools_dir, os.environ["PATH"]]
)
# These choose the OpenCL implementation, and where PoCL keeps the kernels that it
# has built, which makes a second run much faster.
for name in ("HOME", "OCL_ICD_VENDORS", "POCL_CACHE_DIR", "XDG_CACHE_HOME"):
    if name in os.environ:
        config.environment[name] = os.environ[name]
for name in lit_config.params.get("keep", "").split():
    config.environment[name] = os.environ[name]
# Each run starts with an empty cache, and leaves the user's alone.
config.environment["KIN_CACHE_DIR"] = tempfile.mkdtemp(prefix="kin-cache-")
atexit.register(shutil.rmtree, config.environment["KIN_CACHE_DIR"])
# Scripts that import their neighbours must not write into the source tree.
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
# The OpenCL implementation that tools/dev has picked, or installed by default.
vendors = os.environ.get("OCL_ICD_VENDORS", "~/.cache/kin-dev/opencl")
if "pocl" in os.path.realpath(os.path.expanduser(vendors)):
    config.available_features.add("pocl")
if config.tests_root != source:
    config.available_features.add("emulated")
if config.has_assertions:
    config.available_features.add("asserts")
if config.is_sanitized:
    config.available_features.add("sanitizers")
    for name in ("ASAN_OPTIONS", "LSAN_OPTIONS", "UBSAN_OPTIONS"):
        config.environment[name] = os.environ.get(name, "")
config.substitutions += [
    ("%stand_ins", f"{build}/test/Emulator/lib"),
    ("%cuda", config.cuda_home),
    ("%plugin", f"{build}/lib/KinPlugin.so"),
    ("%examples", f"{source}/docs/examples"),
    ("%reference", f"{build}/docs"),
    ("%llvm_lib", config.llvm_library_dir),
    ("%python", config.python),
    ("%cc", config.c_compiler),
]
