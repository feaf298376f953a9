"""Says which marked places of a function can follow each other directly.

    paths.py FUNCTION NAME=REGEX... < module.ll

An instruction that matches REGEX is a place called NAME; "entry" and "return"
need no pattern. Each name gets one line, with the names that control can reach
from it without passing another.
"""

import re
import sys
from collections import defaultdict


def read_blocks(module: str, function: str) -> dict[str, list[str]]:
    """The instructions of each block. The entry block is called ""."""
    body = re.search(rf"^define [^\n]*@{re.escape(function)}\([^\n]*\n(.*?)^}}",
                     module, re.MULTILINE | re.DOTALL)
    if not body:
        sys.exit(f"there is no function {function}")
    blocks = defaultdict(list)
    label = ""
    for index, line in enumerate(body[1].splitlines()):
        if found := re.match(r"([\w.]+):", line):
            label = found[1] if index else ""
        else:
            blocks[label].append(line)
    return blocks


def main(function: str, *arguments: str) -> None:
    marks = dict(argument.split("=", 1) for argument in arguments)
    marks["return"] = r"^\s*ret "
    blocks = read_blocks(sys.stdin.read(), function)
    follows: dict[str, set[str]] = {name: set() for name in ["entry", *marks]}
    work, seen = [("entry", "")], set()
    while work:
        last, label = work.pop()
        if (last, label) in seen:
            continue
        seen.add((last, label))
        for line in blocks[label]:
            for name, pattern in marks.items():
                if name != last and re.search(pattern, line):
                    follows[last].add(name)
                    last = name
            work += [(last, to) for to in re.findall(r"label %([\w.]+)", line)]
    for name in list(follows)[:-1]:
        print(name, "->", *(each for each in marks if each in follows[name]))


if __name__ == "__main__":
    main(*sys.argv[1:])
