"""What several test files share."""

import csv
import io
import json
import random
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import numpy as np
import pytest

from solitaire_core import cli, errors
from solitaire_core.cli.commands import app
from solitaire_core.games.patience.reading import read_description
from solitaire_core.playing.choosing import agent_for

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
COMMAND = [sys.executable, "-m", "solitaire_core"]
SMALL = {"race": [200, 800], "validation_games": 1000, "test_games": 2000}
SMALL_STUDY = """
game = "aces-up"
trials = 12
seed = 3

[rules]
optional = "8-14"

[deals]
race = [500, 2000]
validation = 2000
test = 3000
"""


def cases(name):
    with (CASES / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def trials_in(folder):
    """The lines of a study's journal that hold its trials."""
    return [line for line in (folder / "journal.log").read_bytes().splitlines() if line.startswith(b'{"op_code":4')]


def shuffled(game, seed):
    return random.Random(seed).sample(game.deck.cards, game.deck.dealt)


def turns(game, strategy, cards):
    """Each state with its decision. The cards are names, or codes already."""
    deal = game.deck.encode(cards) if isinstance(cards, list) else cards
    return agent_for(game, game.strategy(strategy)).turns(deal)


def is_accepted(rules):
    try:
        return bool(read_description(rules))
    except errors.InputError:
        return False


def as_the_oracles(position, naive, move):
    """A described game's move. Twins have one name, so it goes by its place among the legal moves."""
    return naive.legal_moves()[[each._code for each in position.legal_moves].index(move._code)]


def facts(game, state, move):
    """Whether a move meets each condition, by name."""
    names = [term.name for term in game.language.conditions]
    rows, features = game.columns.empty(1)
    game.engine.kernels.annotate(state, 0, np.array([move]), rows, features)
    return dict(zip(names, map(bool, features[0]), strict=False))


def random_sentences(game, seed):
    """The source's rules spelt out, with random sentences among them."""
    rng, language = random.Random(seed), game.language
    texts = [language.write(rule.sentence) for rule in game.strategy().rules] + ["flip if not moved"] * (
        len(language.kinds) > 2
    )
    for _ in range(12):
        kind = rng.choice(
            [kind.name for kind in language.kinds if kind.name != "turn"] + ["deal"] * 3 * (len(language.kinds) > 2)
        )
        clauses = [rng.choice(["", "not "]) + term.name for term in rng.sample(language.conditions, rng.randint(2, 3))]
        texts.insert(rng.randrange(len(texts)), f"{kind} if {' and '.join(clauses)}")
    return texts


def piles(game, state):
    return game.view.piles(state)


def run_apart(*arguments, **options):
    """A command in a process of its own, for what needs one: signals, limits, or another environment."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def modules_loaded_by(code, cwd=None):
    program = f"{code}; import sys; print(*sys.modules)"
    return subprocess.check_output([sys.executable, "-c", program], text=True, cwd=cwd)


def _stop(status, message):
    print(message, file=sys.stderr)
    raise SystemExit(status)


def _show_warning(message, *place, **source):
    print(f"Warning: {message}", file=sys.stderr)


def run(*arguments, cwd="."):
    """A command in this process, which saves seconds of importing."""
    out, err, words = io.StringIO(), io.StringIO(), list(map(str, arguments))
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="always"):
        patch.chdir(cwd)
        patch.setattr(cli, "_run", lambda: app(words, prog_name="solitaire"))
        patch.setattr(cli, "_stop", _stop)
        patch.setattr(cli, "_set_up_the_console", lambda: patch.setattr(errors, "on_the_command_line", True))
        patch.setattr(warnings, "showwarning", _show_warning)
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as leaving:
            cli.main()
    return subprocess.CompletedProcess(words, leaving.value.code, out.getvalue(), err.getvalue())


def run_json(*arguments, **options):
    done = run(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
