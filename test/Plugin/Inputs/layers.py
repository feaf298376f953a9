"""Checks the layout of lib/ and include/ below the given folder.

Prints each violation, and fails if there is one.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# A layer includes only those before it.
LAYERS = ["Support", "Model", "Detect", "Rewrite", "Target", "Plan", "Search",
          "Emit", "Dispatch", "Plugin", "CAPI", "Runtime"]
# These are known to no other layers than the ones listed.
KNOWN_TO = {"Detect": ["Plugin"], "Search": ["Plugin"]}

INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.*?)[">]', re.MULTILINE)


def layer_of(path: Path) -> str:
    """The layer of a path relative to the root, or "" if it is in none."""
    match path.parts:
        case ("include", "polyloom-c", _):
            return "CAPI"
        case ("include", "polyloom", name, _, *_) | ("lib", name, _, *_):
            return name
    return ""


def may_include(layer: str, other: str) -> bool:
    if layer == other:
        return True
    # The runtime goes into users' programs, and has none of the compiler.
    return (layer != "Runtime" and other in LAYERS[:LAYERS.index(layer)]
            and layer in KNOWN_TO.get(other, [layer]))


def includes_of(root: Path, path: Path) -> list[Path]:
    """The project's own files that a file includes."""
    found = []
    for name in INCLUDE.findall((root / path).read_text()):
        for folder in root / path.parent, root / "include":
            if (folder / name).is_file():
                target = (folder / name).resolve()
                if target.is_relative_to(root):
                    found.append(target.relative_to(root))
                break
    return found


def is_undefined(header: Path) -> bool:
    """Whether a header has a type of its name that it does not introduce."""
    text, name = header.read_text(), header.stem
    comment = re.match(r"(//.*\n)*", text)
    return bool(re.search(rf"^(class|struct) {name}\b.*{{", text, re.MULTILINE)
                and not (comment and re.search(rf"\b{name}\b", comment[0])))


def violations(root: Path) -> Iterator[str]:
    includes = {
        path.relative_to(root): includes_of(root, path.relative_to(root))
        for top in ["include", "lib"]
        for path in sorted((root / top).rglob("*"))
        if path.suffix in [".c", ".cpp", ".def", ".h"]}
    namesakes = defaultdict(list)
    for path, targets in includes.items():
        namesakes[path.stem.lower()].append(path)
        layer = layer_of(path)
        if layer not in LAYERS:
            # The precompiled header has only other people's headers.
            if targets or path != Path("lib/Precompiled.h"):
                yield f"{path}: it is in no layer"
            continue
        for target in targets:
            if not may_include(layer, layer_of(target)):
                yield f"{path}: {layer} may not include {target}"
        if path.parts[0] == "include" and is_undefined(root / path):
            yield f"{path}: its first comment does not define {path.stem}"

    for paths in namesakes.values():
        # A header shares its name with its source file and its table.
        header = next((p for p in paths if p.suffix == ".h"), paths[0])
        suffixes = [header.suffix]
        for path in paths:
            if path == header:
                continue
            related = path in includes[header] or any(
                header in includes.get(each, [])
                for each in [path, *includes[path]])
            if (not related or path.suffix in suffixes
                    or layer_of(path) != layer_of(header)):
                yield f"{path}: it has the name of {header}"
            suffixes.append(path.suffix)


if __name__ == "__main__":
    problems = list(violations(Path(sys.argv[1]).resolve()))
    for problem in problems:
        print(problem)
    sys.exit(bool(problems))
