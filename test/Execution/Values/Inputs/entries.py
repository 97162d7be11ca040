"""Runs generated entries with kin-run, for the scripts beside this one."""

import subprocess
from collections.abc import Iterable


def run_identity(
    types: list[str], inputs: Iterable[str], outputs: Iterable[str] = ()
) -> subprocess.CompletedProcess[str]:
    """Runs an entry that returns its arguments."""
    names = ", ".join(f"%a{i}" for i in range(len(types)))
    arguments = ", ".join(f"%a{i}: {name}" for i, name in enumerate(types))
    results = ", ".join(types)
    source = f"func.func @main({arguments}) -> ({results}) {{\n"
    source += f"  return {names} : {results}\n}}\n"
    command = ["kin-run", *(f"--input={value}" for value in inputs)]
    command += [f"--output={path}" for path in outputs]
    return subprocess.run(command, input=source, capture_output=True, text=True)


def get_lines(result: subprocess.CompletedProcess[str]) -> list[str]:
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()
