"""A list of rules in words, on a page to print."""

from collections.abc import Sequence
from pathlib import Path

from solitaire_core.errors import InputError
from solitaire_core.files import reading, writing
from solitaire_core.games.base import Game, takes_a_game
from solitaire_core.report.blocks import Block, Paragraph, Table
from solitaire_core.report.page import OPENING, render
from solitaire_core.strategies.sources import StrategyLike
from solitaire_core.study.introducing import terms_in


def described(game: Game, strategy: StrategyLike) -> list[str]:
    if not game.book:
        raise InputError(f"{game.title} is played by weights, which make no crib sheet.")
    return [rule.description for rule in game.strategy(strategy).rules]


def crib_sheet_page(kind: type[Game], variant: str, descriptions: Sequence[str], template: str) -> bytes:
    blocks: list[Block] = [
        Table(["", "Do this"], list(enumerate(descriptions, 1))),
        Paragraph(terms_in(kind, descriptions)),
    ]
    method = "Do the first thing that you can, then start again from the top."
    return render(template, f"Crib sheet: {variant}", method, blocks).encode()


@takes_a_game
def write_crib_sheet(game: Game, strategy: StrategyLike, out: reading.FilePath) -> Path:
    """Write a list's rules in words as a web page, to print. A list of twelve fits on one sheet."""
    path, descriptions = Path(out).expanduser(), described(game, strategy)
    with writing.replacing(path, earlier_output=OPENING) as file:
        file.write(crib_sheet_page(type(game), str(game), descriptions, "report.html"))
    return path
