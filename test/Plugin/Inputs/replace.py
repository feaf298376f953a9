"""Replaces text in the files that a pattern names. Each must have it.

usage: replace.py PATTERN OLD NEW [OLD NEW]...
"""

import glob
import sys
from pathlib import Path

pattern, *words = sys.argv[1:]
for name in glob.glob(pattern) or sys.exit(f"no file is named {pattern}"):
    text = Path(name).read_text()
    for old, new in zip(words[::2], words[1::2]):
        if old not in text:
            sys.exit(f"{name} lacks {old!r}:\n{text}")
        text = text.replace(old, new)
    Path(name).write_text(text)
