"""Prints a file in an encoding, with Windows's line ends and no final one."""

import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text(encoding="utf-8")
sys.stdout.buffer.write(text.rstrip().replace("\n", "\r\n").encode(sys.argv[2]))
