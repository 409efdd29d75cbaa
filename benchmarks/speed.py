"""Time every feature, from Python and from the command line, at two sizes. Run it on an idle Linux machine.

    pip install -e ".[benchmarks]" && python benchmarks/speed.py [WORDS ...]

It prints the table in docs/performance.md, or only the rows whose names hold one of the WORDS.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sizes import scaled
from workloads import POSITION, WORKLOADS, Work

IN_THIS_PROCESS = "--in-this-process"
QUIETLY_ON_ONE_CORE = {"SOLITAIRE_NO_PROGRESS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
HEADER = ["Work", "Large input", "Rate a second", "Python: seconds", "Python: MB", "Command: seconds", "Command: MB"]


def sizes_of(work: Work) -> list[int]:
    return [scaled(work.large // 10), scaled(work.large)]


def time_the_calls(work: Work) -> None:
    small, large = sizes_of(work)
    work.python(large)  # This imports and compiles. A virtual machine is also slow to give memory for the first time.
    for size in (small, large):
        started = time.perf_counter()
        work.python(size)
        print(time.perf_counter() - started)


def run(*arguments: str) -> tuple[str, float, str]:
    """What a Python process prints, its seconds, and its peak memory in MB."""
    started = time.perf_counter()
    command, environment = [sys.executable, *arguments], os.environ | QUIETLY_ON_ONE_CORE
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {shlex.join(command)}")
    return printed, time.perf_counter() - started, f"{usage.ru_maxrss / 1024:,.0f}"


def solitaire(command: str, size: int) -> tuple[str, float, str]:
    return run("-m", "solitaire_core", *shlex.split(command.format(n=size)))


def row(work: Work) -> list[str]:
    sizes, by_python, by_command = sizes_of(work), ["", "", ""], ["", ""]
    if work.before:
        for size in sizes:
            solitaire(work.before, size)
    if work.python:
        printed, _, memory = run(__file__, IN_THIS_PROCESS, str(WORKLOADS.index(work)))
        small, large = map(float, printed.split()[-2:])
        by_python = [f"{float(f'{sizes[1] / large:.2g}'):,.10g}", f"{small:.2f}, {large:.2f}", memory]
    if work.command:
        (_, small, _), (_, large, memory) = (solitaire(work.command, size) for size in sizes)
        by_command = [f"{small:.1f}, {large:.1f}", memory]
    return [work.name, f"{sizes[1]:,} {work.unit}", *by_python, *by_command]


def print_the_table(words: list[str]) -> None:
    Path("position.txt").write_text(POSITION, encoding="utf-8")
    print("|", " | ".join(HEADER), "|")
    print("|" + "---|" * len(HEADER))
    for work in WORKLOADS:
        if not words or any(word in work.name for word in words):
            print("|", " | ".join(row(work)), "|", flush=True)


if __name__ == "__main__":
    if IN_THIS_PROCESS in sys.argv:
        time_the_calls(WORKLOADS[int(sys.argv[-1])])
    elif strangers := [word for word in sys.argv[1:] if not any(word in work.name for work in WORKLOADS)]:
        raise SystemExit(f"No row's name holds {strangers[0]!r}. The rows are in docs/performance.md.")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            print_the_table(sys.argv[1:])
