"""Does for AArch64 what kin-run does with .npy files, under qemu.

Usage: cross_run.py FILE [--input=FILE.npy]... [--output=FILE.npy]... [FLAG...]

kin-compile makes a library of FILE, with the flags. A C program that is written
for its header then calls @main, with each array as raw bytes in a file.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[2] / "bench/gpu"))
from library import Type  # noqa: E402

SLEEF = Path.home() / ".cache/kin-dev/aarch64/usr/lib/aarch64-linux-gnu"
QEMU = [
    "qemu-aarch64",
    "-L",
    "/usr/aarch64-linux-gnu",
    "-E",
    f"LD_LIBRARY_PATH={SLEEF}",
]


def write_argument(number, name, array):
    array.tofile(f"in{number}")
    data = f'load("in{number}", {array.nbytes})'
    if Type(name).rank is None:
        return f"*({name} *){data}"
    strides = [
        stride // array.itemsize for stride in np.empty_like(array, order="C").strides
    ]
    lists = [", ".join(map(str, part)).join("{}") for part in (array.shape, strides)]
    return f"({name}){{{', '.join([data, *(lists if array.ndim else [])])}}}"


def write_saving(number, name):
    result, type = f"result{number}", Type(name)
    data = f"&{result}" if type.rank is None else f"{result}.data"
    layout = f"{result}.sizes, {result}.strides" if type.rank else "0, 0"
    return f'save("out{number}", {data}, sizeof *{data}, {type.rank or 0}, {layout});'


def write_program(inputs):
    """Writes main.c and its inputs, and returns the C types of the results."""
    parameters = Path("m.h").read_text().split("\nint m_main(")[1].split(")")[0]
    names = re.findall(r"(\w+) argument", parameters)
    results = re.findall(r"(\w+) \*result", parameters)
    pairs = enumerate(zip(names, inputs, strict=True))
    arguments = [write_argument(number, *pair) for number, pair in pairs]
    arguments += [f"&result{number}" for number in range(len(results))]
    lines = [
        *(f"{name} result{number};" for number, name in enumerate(results)),
        "kin_error error;",
        f"if (m_main({', '.join([*arguments, '&error'])})) return REPORT(&error);",
        *(write_saving(*pair) for pair in enumerate(results)),
    ]
    body = "\n".join(lines)
    Path("main.c").write_text(
        f'#include "m.h"\n#include "Files.h"\nint main(void) {{\n{body}\n}}\n'
    )
    return results


def read_result(number, name):
    type, contents = Type(name), Path(f"out{number}").read_bytes()
    shape = np.frombuffer(contents, np.int64, type.rank or 0)
    return np.frombuffer(contents[shape.nbytes :], type.dtype).reshape(shape)


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("file", type=os.path.abspath)
    parser.add_argument("--input", action="append", default=[], type=np.load)
    parser.add_argument("--output", action="append", default=[], type=os.path.abspath)
    options, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        build = [
            "kin-compile",
            options.file,
            "--hardware=aarch64",
            "--prefix=m",
            *flags,
        ]
        for output in ("m.h", "m.so"):
            subprocess.run([*build, "-o", output], check=True)
        results = write_program(options.input)
        link = [
            "clang",
            "--target=aarch64-linux-gnu",
            "-fuse-ld=lld",
            "main.c",
            "./m.so",
        ]
        subprocess.run([*link, f"-I{HERE}", "-o", "main"], check=True)
        status = subprocess.run([*QEMU, "./main"], check=False).returncode
        for number, path in enumerate(options.output if status == 0 else []):
            np.save(path, read_result(number, results[number]))
    return status


if __name__ == "__main__":
    sys.exit(main())
