"""Timing whole processes, and printing what was measured."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from world import Programs

Command = Sequence[str | Path]


def run(programs: Programs, command: Command) -> str:
    """Runs a command that must succeed, and gives its standard error."""
    done = subprocess.run(command, env=programs.environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stderr


def seconds(programs: Programs, command: Command) -> float:
    """From before the process starts until it has ended."""
    start = time.perf_counter()
    run(programs, command)
    return time.perf_counter() - start


def peak_mb(programs: Programs, command: Command) -> float:
    """Through GNU time, since a child of this process would start with this one's peak."""
    return int(run(programs, ["/usr/bin/time", "-f", "%M", *command]).split()[-1]) / 1024


def median(measure: Callable[[], float], times: int) -> float:
    return statistics.median(measure() for _ in range(times))


def show(work: str, figure: str) -> None:
    print(f"  {work:<44} {figure}", flush=True)


def describe_machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    cores = len(os.sched_getaffinity(0))
    processor = names[0] if names else "an unnamed processor"
    return f"{cores} cores of {processor}, load {os.getloadavg()[0]:.2f}"
