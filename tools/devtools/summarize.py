"""Prints the totals of a report that `lit --output` wrote, on one line."""

import json
import sys
from collections import Counter
from pathlib import Path


def main() -> None:
    report = json.loads(Path(sys.argv[1]).read_text())
    codes = Counter(test["code"] for test in report["tests"])
    del codes["EXCLUDED"]
    passed = codes["PASS"] + codes["FLAKYPASS"] + codes["XFAIL"]
    skipped = codes["UNSUPPORTED"] + codes["SKIPPED"]
    line = f"{passed} passed, {codes.total() - passed - skipped} failed"
    print(f"{line}, {skipped} skipped" if skipped else line)


if __name__ == "__main__":
    main()
