"""Checks or formats the project's C, C++ and Python. `tools/dev` runs it."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import tidy

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PACKAGE = ROOT / "python-bindings" / "kin"
C_FAMILY = (".c", ".cpp", ".h")


def list_project_files() -> list[Path]:
    """Every file that git tracks, or would."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


def is_typed(path: Path) -> bool:
    """Tests need no annotations, and lit injects names into its configurations."""
    is_test = not {"Inputs", "tests"}.isdisjoint(path.relative_to(ROOT).parts)
    has_stub = path.with_suffix(".pyi").exists()
    return not (is_test or has_stub or path.name.startswith("lit."))


def run(title: str, command: list[str], files: list[Path]) -> bool:
    if not files:
        return True
    print(f"{title}: {len(files)} files", flush=True)
    names = [str(path.relative_to(ROOT)) for path in files]
    return subprocess.run(command + names, cwd=ROOT, check=False).returncode == 0


def python_tool(*words: str) -> list[str]:
    return [sys.executable, "-m", *words]


def format_files(c_family: list[Path], python: list[Path]) -> list[bool]:
    sort_imports = python_tool("ruff", "check", "--quiet", "--select=I", "--fix")
    return [
        run("clang-format", ["clang-format-22", "-i"], c_family),
        run("ruff import order", sort_imports, python),
        run("ruff format", python_tool("ruff", "format", "--quiet"), python),
    ]


def check_types(files: list[Path]) -> bool:
    """Takes a folder or a package at a time, since two scripts may share a name."""
    folders: dict[Path, list[Path]] = {}
    for path in filter(is_typed, files):
        folder = path.parent
        while (folder.parent / "__init__.py").exists():
            folder = folder.parent
        folders.setdefault(folder, []).append(path)
    command = python_tool("mypy", "--strict", "--no-error-summary")
    results = [
        run(f"mypy {folder.relative_to(ROOT)}", command, paths)
        for folder, paths in folders.items()
    ]
    return all(results)


def check_imports(files: list[Path]) -> bool:
    """Checks the layers that pyproject.toml lists, if any file is in the package."""
    if not any(path.is_relative_to(PACKAGE) for path in files):
        return True
    print("import-linter", flush=True)
    tool = str(Path(sys.executable).with_name("lint-imports"))
    command = [tool, "--no-cache", "--no-logo"]
    settings = os.environ | {"PYTHONPATH": str(PACKAGE.parent)}
    return subprocess.run(command, cwd=ROOT, env=settings, check=False).returncode == 0


def check_class_names(project: list[Path]) -> bool:
    """No compiler or linker says so if two headers define a class of the same name."""
    homes: dict[str, list[str]] = {}
    for path in project:
        if path.suffix == ".h":
            text = path.read_text()
            space = "".join(re.findall(r"^namespace ([\w:]+) \{", text, re.M)[-1:])
            for name in set(
                re.findall(r"^(?:class|struct) (\w+)[^;{<]*\{", text, re.M)
            ):
                homes.setdefault(f"{space}::{name}", []).append(str(path))
    clashes = {name: paths for name, paths in homes.items() if len(paths) > 1}
    for name, paths in clashes.items():
        print(f"{name} is defined in {' and '.join(paths)}")
    return not clashes


def check_files(
    c_family: list[Path], python: list[Path], project: list[Path]
) -> list[bool]:
    return [
        run("clang-format", ["clang-format-22", "--dry-run", "--Werror"], c_family),
        run("ruff check", python_tool("ruff", "check", "--quiet"), python),
        run("ruff format", python_tool("ruff", "format", "--quiet", "--diff"), python),
        check_class_names(project),
        check_types(python),
        check_imports(python),
        tidy.check(ROOT, BUILD, c_family, project),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev lint", description=__doc__)
    parser.add_argument("--format", action="store_true", help="rewrite the files")
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders")
    arguments = parser.parse_args()

    project = list_project_files()
    files: set[Path] = set() if arguments.paths else set(project)
    for path in arguments.paths:
        resolved = path.resolve()
        found = [file for file in project if file.is_relative_to(resolved)]
        if not found:
            parser.error(f"{path} is not a file or folder of the project")
        files.update(found)

    c_family = sorted(path for path in files if path.suffix in C_FAMILY)
    python = sorted(path for path in files if path.suffix == ".py")
    if arguments.format:
        return 0 if all(format_files(c_family, python)) else 1
    passed = all(check_files(c_family, python, project))
    print("lint passed" if passed else "lint failed")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
