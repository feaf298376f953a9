"""Describes the machine and the command behind a report."""

import platform
import re
import shlex
from functools import cache
from pathlib import Path


@cache
def processor() -> str:
    pairs = re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(),
                       re.MULTILINE)
    info = dict(pairs)
    details = [f"{key} {info[key]}"
               for key in ("cpu family", "model", "CPU part") if key in info]
    return ", ".join([info.get("model name", platform.machine()), *details])


def describe(arguments: list[str], plugin_options: str) -> dict[str, str]:
    setting = {"Command": shlex.join(["tools/bench", *arguments]),
               "Processor": processor()}
    if plugin_options:
        setting["Plugin options"] = plugin_options
    return setting
