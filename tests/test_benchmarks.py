"""Each benchmark runs, at a tiny size, and prints its figures. No test here times anything."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from support import ROOT, run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="they use Linux's signals and counters"),
]
PRINTS = {
    "cluster": r"Quiddler.* s on Dask",
    "freecell": r"ours: [\d.]+ CPU seconds; not winnable: {}",
    "house_rules": r"take_back=False` \| 1, 1 \| [\d.]+%",
    "invention": r"invention minus tpe, by seed: -?[\d.]+%",
    "kills": "the same, byte for byte",
    "named_lists": r"The lowest is [\d.]+ of Turnbull's rate",
    "players": r"learned\+lookahead +[\d.]+ ms +5\d\.\d+%",
    "orders": r"Aces Up, from cold: [-+][\d.]+ .* points on best_of_7",
    "samplers": r"CMA-ES, 1,500,000 games +[\d.]+%",
    "speed": r"file of deals \| 2,000 deals \| [\d,]+ \| [\d.]+, [\d.]+ \| \d+ \| [\d.]+, [\d.]+ \| \d+ \|",
}
ARGUMENTS = {"speed": ["file of deals"]}  # Each row takes three processes, so the others run in the test's own.
NOT_SCRIPTS = {"own_rule", "sizes", "workloads"}


@pytest.mark.parametrize("name", sorted({path.stem for path in ROOT.glob("benchmarks/*.py")} - NOT_SCRIPTS))
def test_a_benchmark_runs(name, tmp_path):
    command = [sys.executable, ROOT / "benchmarks" / f"{name}.py", *ARGUMENTS.get(name, [])]
    small = os.environ | {"BENCHMARK_SCALE": "0.002"}
    done = subprocess.run(command, cwd=tmp_path, env=small, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.search(PRINTS[name], done.stdout), done.stdout


def test_every_timed_call_and_command_runs(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setenv("BENCHMARK_SCALE", "0.002")
    monkeypatch.chdir(tmp_path)
    from workloads import POSITION, WORKLOADS

    (tmp_path / "position.txt").write_text(POSITION)
    # The tests do not install OpenSpiel, and the rows with no Python call are whole studies, slow at any size.
    for work in [work for work in WORKLOADS if work.python and "OpenSpiel" not in work.name]:
        size = work.large // 1000 + 1
        for command in filter(None, [work.before, work.command]):
            done = run(*shlex.split(command.format(n=size)))
            assert done.returncode == 0, (command, done.stderr)
        work.python(size)
