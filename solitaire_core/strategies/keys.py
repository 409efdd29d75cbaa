"""An order as a sort key for each rule, which is how an Optuna trial holds it.

Keys from 0 to 1 place a rule, and a key above that leaves it out. A pinned rule has a fixed key far outside.
"""

from collections.abc import Mapping

from solitaire_core.strategies.rulebook import Rule

PLACED, MAY_BE_LEFT_OUT, LEFT_OUT = (0.0, 1.0), (0.0, 2.0), 1.5
FIRST_PIN, LAST_PIN = -1000.0, 1000.0


def _is_a_trials(key: float) -> bool:
    return isinstance(key, float) and (0 <= key <= 2 or 0 <= key - FIRST_PIN < 100 or 0 <= key - LAST_PIN < 100)


def ordered(keys: Mapping[Rule, float]) -> tuple[Rule, ...]:
    """Keys that no trial of ours could have, such as 1, 2, 3, are plain priorities and leave nothing out."""
    ranked = sorted(keys, key=lambda rule: (keys[rule], rule.number or 1000, rule.name))
    if not all(map(_is_a_trials, keys.values())):
        return tuple(ranked)
    return tuple([rule for rule in ranked if not 1 < keys[rule] <= 2] or ranked[:1])
