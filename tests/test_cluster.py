import os
import signal
import socket
import sys
import threading
import time

import pytest
from distributed import Client, LocalCluster
from support import SMALL

import solitaire_core as sc

GAME = sc.AcesUp()


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**settings) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def tasks_done(client):
    return client.cluster.scheduler.n_tasks


def test_own_rules_and_word_lists_give_the_local_results(client, tmp_path):
    (tmp_path / "rules.py").write_text(
        "import solitaire_core as sc\nhigh = sc.rule(sc.AcesUp)(lambda move: move.card.rank > 9)"
    )
    (tmp_path / "words.txt").write_text("\n".join(sc.Quiddler(wordlist="common").wordlist.words[::3]))
    games = [
        (GAME, [*sc.load_rules(tmp_path / "rules.py"), 1, 7]),
        (sc.Quiddler(wordlist=tmp_path / "words.txt"), None),
    ]
    for path in tmp_path.iterdir():  # the workers need no files
        path.unlink()
    for game, strategy in games:
        before = tasks_done(client)
        assert sc.simulate(game, strategy, 3000, scheduler=client.scheduler.address).equals(
            sc.simulate(game, strategy, 3000)
        )
        assert tasks_done(client) > before


def test_a_search_gives_the_local_result(client):
    assert (
        sc.search(GAME, 6, scheduler=client, **SMALL)
        .tables["trials"]
        .equals(sc.search(GAME, 6, **SMALL).tables["trials"])
    )


def test_a_killed_worker_costs_only_time(client):
    victim, before = client.cluster.workers[0].process.process, tasks_done(client)

    def kill_once_busy():
        while tasks_done(client) < before + 4:
            time.sleep(0.01)
        os.kill(victim.pid, signal.SIGKILL)

    killer = threading.Thread(target=kill_once_busy, daemon=True)
    killer.start()
    counts = sc.simulate(GAME, games=3_000_000, rows=False, scheduler=client)
    assert not victim.is_alive()
    assert counts.equals(sc.simulate(GAME, games=3_000_000, rows=False))


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(sc.InputError, match="No Dask scheduler answers"):
            sc.simulate(GAME, scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")


def test_a_missing_extra_is_a_clear_error(client, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(sc.InputError, match=r"pip install '.\[dask\]'"):
        sc.simulate(GAME, scheduler=client.scheduler.address)
