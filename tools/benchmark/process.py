"""Runs one command under a time limit and measures what it used."""

import os
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .model import StepFailed, TimedOut


@dataclass(frozen=True)
class Finished:
    stdout: str
    stderr: str
    wall_seconds: float
    cpu_seconds: float
    peak_kib: int


def execute(command: list[str], folder: Path, environment: dict[str, str],
            timeout: float) -> Finished:
    """Raises StepFailed unless the command succeeds in time."""
    # A direct child would inherit the interpreter's peak memory as its own,
    # hence GNU time in between.
    with tempfile.NamedTemporaryFile("r") as usage, subprocess.Popen(
            ["time", "-f", "%e %U %S %M", "-o", usage.name, *command],
            cwd=folder, env=environment, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            errors="replace", start_new_session=True) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise TimedOut(f"timed out after {timeout:g} s") from None
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
        if process.returncode != 0:
            raise StepFailed(f"exited with {process.returncode}", stderr)
        wall, user, system, peak = usage.read().split()
    return Finished(stdout, stderr, float(wall), float(user) + float(system),
                    int(peak))
