"""A learned player as a strategy, and its weights file: a NumPy archive of plain arrays, which runs no code."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from solitaire_core.errors import InputError, phrased, shorten
from solitaire_core.files import reading
from solitaire_core.lab.learning.klondike.patterns import ROWS
from solitaire_core.lab.learning.network import WIDTH, Network, new_network
from solitaire_core.strategies.catalogue import LEARNED, WEIGHTS_OPENING, WEIGHTS_SUFFIX, Catalogue, Variant
from solitaire_core.strategies.strategy import NETWORK, Strategy

if TYPE_CHECKING:
    import pandas as pd

# In format 2, the network estimates only the score that is still to come. One that plays to win is written as format 1.
FORMAT, LIMIT_MB = 2, 20
# A round of training is stored as sums over its games.
ROUND = np.dtype([("games", "<i4"), ("wins", "<i4"), ("score", "<i4")])
_POINTS = 40  # A learning curve has this many points.


class Origin(NamedTuple):
    game: str
    variant: Variant
    objective: str
    seed: int


class Training(NamedTuple):
    """All that a weights file holds."""

    origin: Origin
    network: Network
    uses: np.ndarray  # how many examples have used each row of the table
    rounds: np.ndarray  # the results of the training games
    estimates_the_rest: bool

    def packed(self) -> bytes:
        file = io.BytesIO()
        about = json.dumps({"format": FORMAT if self.estimates_the_rest else 1} | self.origin._asdict())
        layers: dict[str, Any] = {name: self.network[name] for name in self.network.dtype.names}
        np.savez_compressed(file, about=about, uses=self.uses.astype(np.float32), rounds=self.rounds, **layers)
        return file.getvalue()


def _array(archive: Mapping[str, np.ndarray], name: str, like: np.ndarray) -> np.ndarray:
    array = archive[name]
    if (array.shape, array.dtype) != (like.shape, like.dtype) or not np.isfinite(array).all():
        raise ValueError(f"'{name}' is not {like.shape} finite numbers of type {like.dtype}")
    return array


def _rounds(stored: np.ndarray) -> np.ndarray:
    if stored.dtype != ROUND or stored.ndim != 1:
        raise ValueError("'rounds' is not a list of games, wins and scores")
    games, wins, score = (stored[field] for field in ("games", "wins", "score"))
    if ((games < 1) | (wins < 0) | (wins > games) | (score < 0)).any():
        raise ValueError("'rounds' holds counts that no training could give")
    return stored


@lru_cache(maxsize=4)
def _unpacked(content: bytes) -> Training:
    unpacked_size = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(content)).infolist())
    if unpacked_size > LIMIT_MB * reading.MEGABYTE:
        size = unpacked_size // reading.MEGABYTE
        raise InputError(f"it would unpack to {size:,} MB, and a weights file holds at most {LIMIT_MB} MB.")
    archive = np.load(io.BytesIO(content), allow_pickle=False)
    if "about" not in archive:
        raise InputError("it is an archive of something else, not a weights file.")
    about = json.loads(str(archive["about"]))
    reading.check_format(about["format"], FORMAT, "it")
    network = new_network(archive["table"].size // WIDTH)
    for name in network.dtype.names:
        network[name] = _array(archive, name, network[name])
    uses = _array(archive, "uses", np.zeros(len(network["table"]), np.float32))
    origin = Origin(str(about["game"]), dict(about["variant"]), str(about["objective"]), int(about["seed"]))
    if uses.min(initial=0) < 0 or origin.seed < 0:
        raise ValueError("'uses' or the seed is negative")
    return Training(origin, network, uses, _rounds(archive["rounds"]), about["format"] > 1)


def _settings(variant: Mapping[str, object]) -> str:
    return ", ".join(f"{key} {value}" for key, value in variant.items())


def _how_to_train(game: str, variant: Mapping[str, object]) -> str:
    flags = "".join(f" --{key} {value}" if value else f" --no-{key}" for key, value in variant.items())
    command = f"`solitaire train {game}{flags.replace('_', '-')} --out FILE`."
    return "Train one with " + phrased("sc.train(game).", command)


@dataclass(frozen=True, repr=False)
class Learned(Strategy):
    """It plans through the cards that it knows, to the position that its network values most."""

    content: bytes  # The bytes of its weights file.
    source: str = field(compare=False)  # its name, or the file's path

    def __str__(self) -> str:
        return self.source

    @property
    def training(self) -> Training:
        return _unpacked(self.content)

    @property
    def fingerprints(self) -> dict[str, str]:
        return {NETWORK: hashlib.sha256(self.training.network.tobytes()).hexdigest()[:12]}

    def check_fits(self, game: str, variant: Mapping[str, object]) -> None:
        origin = self.training.origin
        if origin.game != game:
            raise InputError(f"{self.source} was trained for {shorten(origin.game)}, not for {game}.")
        # A house rule is in a variant only where it is used. The player obeys it, whatever it was trained for.
        if any(variant.get(key, value) != value for key, value in origin.variant.items()):
            theirs = shorten(_settings(origin.variant))
            ours = _settings(variant)
            raise InputError(f"{self.source} was trained for {theirs}, not for {ours}. {_how_to_train(game, variant)}")

    @property
    def curve(self) -> "pd.DataFrame":
        """How it did as it learned. Each row is of the `games` up to `played`, none of which it had seen."""
        import pandas as pd

        from solitaire_core.stats.intervals import wilson

        rounds = pd.DataFrame(self.training.rounds)
        sums = rounds.groupby(rounds.index * _POINTS // max(len(rounds), 1)).sum()
        limits = pd.DataFrame(map(wilson, sums["wins"], sums["games"]), sums.index, ["ci_low", "ci_high"])
        rates = {"played": sums["games"].cumsum(), "games": sums["games"], "win_rate": sums["wins"] / sums["games"]}
        return pd.DataFrame(rates).join(limits).assign(mean_score=sums["score"] / sums["games"]).reset_index(drop=True)


def read_learned(catalogue: Catalogue, path: Path, name: str) -> Learned:
    learned = Learned(reading.read_bytes(path, LIMIT_MB), name, name=name)
    try:
        if not learned.content.startswith(WEIGHTS_OPENING):
            raise InputError("it is not a weights file, or its start is damaged.")
        rows = len(learned.training.network["table"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # the readers of zip, zlib, NumPy and JSON each raise their own kinds
        raise InputError(
            f"{path} is damaged or cut short ({shorten(str(error), 120)}). Copy or train it again."
        ) from None
    learned.check_fits(catalogue.name, catalogue.variant)
    if rows != ROWS:
        raise InputError(f"{path} has {rows:,} patterns, not {ROWS:,}. Train it again.")
    if catalogue.house_rules.get("spaces"):
        learned = learned.noting("It puts only Kings in spaces, so a list that uses them for any card may win more.")
    if (theirs := learned.training.origin.variant) != catalogue.variant:
        return learned.noting(f"It keeps to the rules, but was trained for another variant ({_settings(theirs)}).")
    return learned


def shipped_networks() -> list[str]:
    paths = (reading.shipped("studies") / LEARNED).glob(f"*{WEIGHTS_SUFFIX}")
    return [Learned(path.read_bytes(), LEARNED).fingerprints[NETWORK] for path in paths]


def check_learns(catalogue: Catalogue) -> None:
    if not catalogue.can_learn:
        raise InputError(f"{catalogue.title} has no learned player. Only Klondike has one.")


def shipped_learned(catalogue: Catalogue) -> Learned:
    check_learns(catalogue)
    if not catalogue.learned_file.is_file():
        advice = _how_to_train(catalogue.name, catalogue.variant)
        raise InputError(f"No learned player is shipped for {_settings(catalogue.variant)}. {advice}")
    return read_learned(catalogue, catalogue.learned_file, LEARNED)
