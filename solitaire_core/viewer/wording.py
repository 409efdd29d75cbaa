"""A game's words as a reader wants them, where results keep them as a program does."""

from solitaire_core.playing.compiled import NO_RULE
from solitaire_core.playing.record import Line


def decider(rule: str) -> str:
    if rule == NO_RULE:
        return "default, as no rule had a move"
    return rule.replace(f"over {NO_RULE}", "where no rule had a move")


def parting(lines: list[Line], step: int | None) -> str:
    if len(lines) < 2:
        return ""
    return f"They part at step {step}." if step else "They never part: every move is the same."
