"""Runs clang-tidy on the sources that have not passed it before.

A pass is remembered under a hash of all that decides it: the tool, its
configuration, the flags, the source, and each of the project's headers that the
source includes, generated ones too. Paths are hashed from the project's root, so
all of a user's checkouts share the results.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

TOOL = "clang-tidy-22"
PLUGIN = Path(__file__).resolve().with_name("TidyScope.cpp")
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
SECONDS_TO_KEEP = 30 * 24 * 3600


@dataclass(frozen=True)
class Unit:
    """A file that is compiled by itself."""

    source: Path
    flags: tuple[str, ...]
    directory: Path


@cache
def read(path: Path) -> bytes:
    return path.read_bytes()


def is_c(path: Path) -> bool:
    """A header names its language on its first line, as LLVM's do."""
    return path.suffix == ".c" or b"*- C -*" in read(path).partition(b"\n")[0]


@cache
def find_includes(path: Path, folders: tuple[Path, ...]) -> list[Path]:
    """The files in `folders` that `path` names, whatever `#if`s surround them."""
    found = []
    for name in INCLUDE.findall(read(path)):
        candidates = (folder / name.decode() for folder in (path.parent, *folders))
        if header := next(filter(Path.is_file, candidates), None):
            found.append(header.resolve())
    return found


@cache
def find_inputs(root: Path, unit: Unit) -> frozenset[Path]:
    """The source, and the files under `root` that it includes at any depth."""
    named = (Path(flag.removeprefix("-I")) for flag in unit.flags)
    paths = [path for path in named if path.is_relative_to(root)]
    folders = tuple(filter(Path.is_dir, paths))
    # A file that a flag names is included by force, unless it is precompiled.
    pending = [path for path in paths if path.is_file() and path.suffix != ".pch"]
    pending.append(unit.source)
    inputs: set[Path] = set()
    while pending:
        path = pending.pop()
        if path not in inputs and path.is_relative_to(root):
            inputs.add(path)
            pending += find_includes(path, folders)
    return frozenset(inputs)


def read_database(build: Path) -> dict[Path, Unit]:
    """The first command for each source, where it is built in several ways."""
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = tuple(words[1 : words.index("-o")])
        source = Path(entry["file"])
        units.setdefault(source, Unit(source, flags, Path(entry["directory"])))
    return units


def guess_unit(root: Path, source: Path, database: dict[Path, Unit]) -> Unit:
    """For a file that CMake does not build, such as one that a test compiles."""
    private_headers = f"-I{root}/lib"
    model = database[root / "tools/kin-opt/kin-opt.cpp"]
    flags: tuple[str, ...]
    if is_c(source):
        upstream = [b for a, b in pairwise(model.flags) if a == "-isystem"]
        cuda = [
            *sorted(root.glob("build/venv/lib/*/site-packages/nvidia/*/include")),
            Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda", "include"),
        ]
        flags = ("-xc", "-std=gnu11", "-Wall", "-Wextra", "-Wno-unused-parameter")
        flags += tuple(f"-isystem{folder}" for folder in (*upstream, *cuda))
        return Unit(source, (*flags, f"-I{root}/include", private_headers), root)
    # An embedder names only the options of a pass that it changes.
    flags = ("-xc++", *model.flags, "-Wno-missing-designated-field-initializers")
    return Unit(source, (*flags, private_headers), model.directory)


def select_units(
    root: Path, build: Path, files: list[Path], project: list[Path]
) -> list[Unit]:
    """Each source in `files`, and for each header one source that includes it."""
    database = read_database(build)
    units = {
        path: database.get(path) or guess_unit(root, path, database)
        for path in project
        if path.suffix in (".c", ".cpp")
    }
    selected = [units[path] for path in files if path in units]
    for header in (path for path in files if path not in units):
        users = [
            unit
            for unit in units.values()
            if is_c(unit.source) == is_c(header) and header in find_inputs(root, unit)
        ]
        if not set(users).isdisjoint(selected):
            continue
        users.sort(key=lambda unit: unit.source.stem != header.stem)
        selected.append(users[0] if users else guess_unit(root, header, database))
    return selected


def get_config(root: Path, unit: Unit) -> Path:
    if is_c(unit.source):
        return root / "tools/devtools/clang-tidy-c.yaml"
    return root / ".clang-tidy"


def get_command(root: Path, unit: Unit) -> list[str]:
    options = ["--quiet", f"--config-file={get_config(root, unit)}"]
    # The C API names things as mlir-c does, and not as the runtime does.
    inputs = find_inputs(root, unit)
    if is_c(unit.source) and any(b'"mlir-c/' in read(path) for path in inputs):
        options.append("--checks=-readability-identifier-naming")
    return [TOOL, *options, str(unit.source), "--", *unit.flags]


@cache
def get_tool_version() -> bytes:
    return subprocess.check_output([TOOL, "--version"])


def compute_key(root: Path, unit: Unit) -> str:
    parts = [get_tool_version(), *map(os.fsencode, get_command(root, unit))]
    for path in sorted(find_inputs(root, unit) | {get_config(root, unit), PLUGIN}):
        parts += [os.fsencode(path), read(path)]
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.replace(os.fsencode(root), b"")).digest())
    return digest.hexdigest()


def open_cache() -> Path:
    """Returns the cache's folder, without the entries that are long unused."""
    base = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = base / "kin-dev" / "clang-tidy"
    folder.mkdir(parents=True, exist_ok=True)
    for entry in folder.iterdir():
        if entry.stat().st_mtime < time.time() - SECONDS_TO_KEEP:
            entry.unlink(missing_ok=True)
    return folder


def build_plugin(folder: Path) -> Path:
    """Returns the compiled plugin, which is kept in the cache too."""
    digest = hashlib.sha256(get_tool_version() + read(PLUGIN)).hexdigest()
    plugin = folder / f"{digest}.so"
    if not plugin.exists():
        headers = subprocess.check_output(["llvm-config-22", "--includedir"], text=True)
        flags = ["-std=c++20", "-shared", "-fPIC", "-isystem", headers.strip()]
        # Another checkout may be building it too.
        draft = plugin.with_suffix(f".{os.getpid()}")
        subprocess.run(["clang++-22", *flags, PLUGIN, "-o", draft], check=True)
        draft.replace(plugin)
    plugin.touch()
    return plugin


def run_tool(
    root: Path, unit: Unit, plugin: Path
) -> tuple[subprocess.CompletedProcess[str], float]:
    tool, *arguments = get_command(root, unit)
    start = time.monotonic()
    result = subprocess.run(
        [tool, f"--load={plugin}", *arguments],
        cwd=unit.directory,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    return result, time.monotonic() - start


def check(root: Path, build: Path, files: list[Path], project: list[Path]) -> bool:
    """Whether `files`, which are among `project`, have no findings."""
    if not files:
        return True
    folder = open_cache()
    units = select_units(root, build, files, project)
    entries = {unit: folder / compute_key(root, unit) for unit in units}
    stale = [unit for unit in units if not entries[unit].exists()]
    for unit in set(units) - set(stale):
        entries[unit].touch()
    print(f"clang-tidy: {len(stale)} of {len(units)} files are not cached", flush=True)

    plugin = build_plugin(folder)
    passed = True
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = {pool.submit(run_tool, root, unit, plugin): unit for unit in stale}
        for count, job in enumerate(as_completed(jobs), 1):
            unit = jobs[job]
            result, seconds = job.result()
            name = unit.source.relative_to(root)
            print(f"[{count}/{len(stale)}] {name} ({seconds:.1f} s)", flush=True)
            if result.returncode != 0:
                print(result.stdout, flush=True)
                passed = False
            # A file that was edited meanwhile may not be the one that passed.
            elif all(read(p) == p.read_bytes() for p in find_inputs(root, unit)):
                entries[unit].touch()
    return passed
