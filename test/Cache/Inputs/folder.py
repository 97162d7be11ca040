"""Runs kin-run on caches in every state. Usage: folder.py SCRATCH_FOLDER"""

import os
import subprocess
import sys
from pathlib import Path

SCRATCH = Path(sys.argv[1])
SOURCE = """func.func @main() -> i32 {{
  %r = arith.constant {} : i32
  return %r : i32
}}
"""
LARGE = """llvm.mlir.global constant @table("{}\\00")
func.func private @strverscmp(!llvm.ptr, !llvm.ptr) -> i32
func.func @main() -> i32 {{
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %zero = func.call @strverscmp(%table, %table) : (!llvm.ptr, !llvm.ptr) -> i32
  %value = arith.constant {} : i32
  %r = arith.addi %zero, %value : i32
  return %r : i32
}}
"""


def start(value, *flags, **variables):
    source = SCRATCH / f"{value}.mlir"
    if not source.exists():
        source.write_text(SOURCE.format(value))
    kept = [name for name in os.environ if name == "PATH" or "SAN_OPTIONS" in name]
    environment = {name: os.environ[name] for name in kept}
    environment |= {name: str(value) for name, value in variables.items()}
    command = ["kin-run", source, "--mlir-timing", *flags]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, env=environment, stdout=pipe, stderr=pipe, text=True
    )


def finish(process, value):
    """Checks the answer, and says whether the code came from the cache."""
    printed, log = process.communicate()
    assert process.returncode == 0 and printed == f"{value}\n", log
    assert "error" not in log and "warning" not in log, log
    return "Generate machine code" not in log


def hits(cache, value=1, *flags, **variables):
    return finish(start(value, *flags, KIN_CACHE_DIR=cache, **variables), value)


def entries(cache):
    return [path for path in cache.rglob("*") if not path.is_dir()]


def test_damage():
    cache = SCRATCH / "damaged 100%"
    assert not hits(cache)
    (entry,) = entries(cache)
    good = entry.read_bytes()
    assert not hits(cache, 2)
    (other,) = set(entries(cache)) - {entry}
    middle = len(good) // 2
    flipped = good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :]
    for bad in b"", good[:20], good[:-1], flipped, good + b"x", other.read_bytes():
        entry.write_bytes(bad)
        assert not hits(cache)
        assert entry.read_bytes() == good
    entry.unlink()
    os.mkfifo(entry)
    assert not hits(cache) and hits(cache)
    entry.chmod(0o666)
    assert not hits(cache) and hits(cache)


def test_race():
    cache = SCRATCH / "raced"
    for process in [start(1, KIN_CACHE_DIR=cache) for _ in range(8)]:
        finish(process, 1)
    assert hits(cache) and len(entries(cache)) == 1


def test_privacy():
    cache = SCRATCH / "private"
    hits(cache)
    assert all(path.stat().st_mode & 0o77 == 0 for path in [cache, *cache.rglob("*")])
    (own,) = cache.iterdir()
    own.chmod(0o777)
    assert not hits(cache) and not hits(cache, 2) and len(entries(cache)) == 1
    own.chmod(0o700)
    own.rename(cache / "elsewhere")
    own.symlink_to("elsewhere")
    assert not hits(cache)


def test_off_or_unusable():
    cache = SCRATCH / "off"
    assert not hits(cache, 1, "--no-cache")
    assert not hits(cache, KIN_CACHE_SIZE=0)
    assert not hits(cache, 1, "--no-cache", KIN_CACHE_SIZE="much")
    assert not cache.exists()
    assert not hits(SCRATCH / "1.mlir")


def test_sizes():
    cache = SCRATCH / "sized"
    assert not hits(cache, KIN_CACHE_SIZE="1G")
    for size in "1.5 GiB", "64kB", "0.5":
        assert hits(cache, KIN_CACHE_SIZE=size)
    for size in "much", "-1", "G", "1X", "1.2.3", ".":
        process = start(1, KIN_CACHE_DIR=cache, KIN_CACHE_SIZE=size)
        printed, log = process.communicate()
        assert process.returncode == 1 and not printed, size
        assert "error: KIN_CACHE_SIZE must be a size" in log and f"'{size}'" in log


def test_large_entries():
    """Each is 400 kB, so that 1 MiB holds two and 100 KiB none."""
    cache = SCRATCH / "large"
    for value in 11, 12, 13:
        (SCRATCH / f"{value}.mlir").write_text(LARGE.format("x" * 400_000, value))
    for value, is_kept in (11, False), (12, False), (11, True), (13, False):
        assert hits(cache, value, KIN_CACHE_SIZE=1) == is_kept
    assert hits(cache, 11) and hits(cache, 13) and len(entries(cache)) == 2

    process = start(12, KIN_CACHE_DIR=cache, KIN_CACHE_SIZE="100K")
    printed, log = process.communicate()
    assert printed == "12\n" and "larger than the whole cache" in log


def test_default_folders():
    finish(start(1, XDG_CACHE_HOME=SCRATCH / "xdg"), 1)
    assert hits(SCRATCH / "xdg/kin")
    finish(start(1, HOME=SCRATCH / "home"), 1)
    assert hits(SCRATCH / "home/.cache/kin")


def test_bound():
    """A sixteenth of 1 MiB holds the entry and one of these older files."""
    cache = SCRATCH / "bounded"
    hits(cache)
    (entry,) = entries(cache)
    (cache / "notes").write_bytes(bytes(2 << 20))
    for age in range(3):
        old = entry.with_name(f"old{age}")
        old.write_bytes(bytes(40 << 10))
        os.utime(old, (0, 1000 - age))
    os.utime(entry, (0, 0))
    assert hits(cache) and entry.stat().st_mtime > 1000
    entry.unlink()
    assert not hits(cache, KIN_CACHE_SIZE=1)
    assert {path.name for path in entries(cache)} == {"notes", "old0", entry.name}


for name, test in list(globals().items()):
    if name.startswith("test_"):
        test()
