"""The one error that bad input raises, and the checks that most input shares."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Something the user gave is wrong. The message names the cause and the fix."""


class UnknownArgument(InputError, TypeError):
    """A keyword that a function does not take."""


def unknown(kind: str, name: object, known: Iterable[str], otherwise: str = "") -> InputError:
    """The error for a name that is not among `known`, with the closest one if any is close."""
    choices = list(known)
    close = get_close_matches(str(name)[:100].lower(), choices, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else otherwise or f"Choose from: {', '.join(choices)}."
    return InputError(f"Unknown {kind} {shorten(str(name))!r}. {advice}")


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."


def plain_name(name: str) -> str:
    """Names are compared without regard to case, outer spaces, or hyphen against underscore."""
    return "_".join(name.lower().replace("-", " ").split())


def one_of(kind: str, name: object, known: Iterable[str]) -> str:
    """The entry of `known` that `name` spells."""
    choices = {plain_name(choice): choice for choice in known}
    if plain_name(str(name)) not in choices:
        raise unknown(kind, name, choices.values())
    return choices[plain_name(str(name))]


def whole_number(name: str, value: object, low: int = 0, high: int = 2**62) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        too_high = isinstance(value, Integral) and int(value) > high
        span = f"from {low:,} to {high:,}" if high < 1000 or too_high else f"of {low:,} or more"
        hint = " Write it without quotes." if isinstance(value, str) and value.isdigit() else ""
        raise InputError(f"{name} must be a whole number {span}, not {shorten(repr(value))}.{hint}")
    return int(value)
