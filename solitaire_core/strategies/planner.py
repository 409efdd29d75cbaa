"""The planner of a described game, as a value: what it counts in a position, and how hard it searches."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from solitaire_core.errors import InputError, one_of, shorten, whole_number
from solitaire_core.strategies.strategy import MOST_EFFORT, Strategy

PLANNER = "planner"
Weights = tuple[tuple[str, float], ...]
_EFFORTS = {"positions": (2, 1_000_000), "samples": (0, MOST_EFFORT), "solving": (0, 200_000_000), "seed": (0, 2**62)}
_HEAVIEST = 1000
_TEXT = re.compile(rf"\s*{PLANNER}((?:[\s,;]+[^\s,;=]+\s*=\s*[^\s=]*)*)[\s,;]*", re.IGNORECASE)


@dataclass(frozen=True, repr=False)
class Planner(Strategy):
    """It searches the cards that it knows for the position with the highest weighted sum."""

    weights: Weights
    positions: int = 5000  # for each plan
    samples: int = 0  # guesses at the unseen cards, on which its best plans are played out
    solving: int = 500_000  # positions for the solver, once no card is unseen
    seed: int = 0

    @property
    def settings(self) -> dict[str, float]:
        efforts = {name: getattr(self, name) for name in _EFFORTS if name != "seed" or self.seed}
        return efforts | dict(self.weights)

    def __str__(self) -> str:
        return " ".join([PLANNER, *(f"{name}={value!r}" for name, value in self.settings.items())])

    def looking_ahead(self, effort: int, seed: int = 0, objective: str = "") -> Strategy:
        if objective == "mean_score":
            raise InputError("The planner plays to win. For the score, search its weights with that objective.")
        name = f"{self.name} + look-ahead {effort}" if self.name else ""
        return replace(self.changed({"samples": effort, "seed": seed}.items()), name=name)

    def changed(self, settings: Iterable[tuple[str, object]]) -> "Planner":
        """With other efforts or weights, which may be text."""
        weights = dict(self.weights)
        efforts = {}
        given = set()
        for written, value in settings:
            name = one_of("setting of the planner", written, [*_EFFORTS, *weights])
            if name in given:
                raise InputError(f"The planner's {name} is given twice. Keep one of the two.")
            given.add(name)
            try:
                number = float(re.sub(r"[,;]$|(?<=\d),(?=\d{3}\b)", "", str(value)))
            except ValueError:
                raise InputError(f"The planner's {name} must be a number, not {shorten(repr(value))}.") from None
            if name in _EFFORTS:
                efforts[name] = whole_number(
                    f"The planner's {name}", int(number) if number.is_integer() else number, *_EFFORTS[name]
                )
            elif abs(number) <= _HEAVIEST:
                weights[name] = number
            else:
                raise InputError(
                    f"The weight {name} must be from -{_HEAVIEST} to {_HEAVIEST}, not {shorten(str(value))}."
                )
        return replace(self, weights=tuple(weights.items()), **efforts)  # type: ignore[arg-type]


def settings_in(text: str) -> list[tuple[str, str]] | None:
    """Those in a text such as "planner positions=20000". None if it is no planner's text."""
    if not (match := _TEXT.fullmatch(text)):
        return None
    return re.findall(r"([^\s,;=]+)\s*=\s*([^\s=]*)", match[1])


def stored_settings(stored: object) -> Iterable[tuple[str, object]]:
    if not isinstance(stored, Mapping):
        raise InputError("'planner' must be a JSON object.")
    return stored.items()
