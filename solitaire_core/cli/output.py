"""Results as text, JSON and CSV."""

import json
import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import typer

from solitaire_core.engine.deals import Deals
from solitaire_core.errors import counted
from solitaire_core.files import writing
from solitaire_core.games.game import Game
from solitaire_core.playing.batch import Batch, Chunks, Named
from solitaire_core.report import words
from solitaire_core.report.results import Row
from solitaire_core.stats.objectives import Objective, Stake


def opening_of(table: pd.DataFrame) -> str:
    """A pattern for the header of an earlier CSV file of the same kind, even once a spreadsheet has saved it."""
    return r"\A\W{0,9}" + r"\W{1,3}".join(table.columns) + r'"?\r?\n'


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with writing.replacing(path, earlier_output=opening_of(table)) as file:
        file.write(writing.csv_bytes(table))


def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Rows as JSON values: JSON has no NaN."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def emit(as_json: bool, data: dict[str, Any], lines: Iterable[str], page: Path | None = None) -> None:
    if page:
        data, lines = data | {"report": str(page)}, [*lines, f"\nReport: {page}"]
    typer.echo(json.dumps(data) if as_json else "\n".join(lines))


def setting(game: Game, deals: Deals, confidence: float) -> tuple[dict[str, Any], str]:
    """What was played, as JSON values and as a heading."""
    source = "of your own" if deals.seed is None else f"of seed {deals.seed}, from index {deals.first}"
    data = {"game": game.name, "variant": game.variant, "seed": deals.seed, "first_deal": deals.first}
    return data, f"{game}: {counted(deals.count, 'deals')} {source}; {words.percent(confidence)} intervals in brackets"


def rate_lines(row: Row, score_name: str, stake: Stake | None) -> Iterator[str]:
    yield f"\n{row['strategy']}, knowing {row['knew']}"
    yield f"  wins {words.rate(row)}: {row['wins']:,} of {row['games']:,}"
    yield f"  mean {words.mean(row)} {score_name}"
    if stake:
        yield f"  {stake.name} return {words.dollars(row, stake)} on a ${stake.cost} stake"


def difference_line(row: Row, objective: Objective) -> str:
    p = words.p_value(row["p_holm"])
    return f"  {row['strategy']} minus {row['baseline']}: {words.difference(row, objective)}, p {p}: {row['verdict']}"


def curve_lines(curve: Sequence[Row]) -> Iterator[str]:
    """A learning curve as bars, in at most ten lines."""
    highest = max(row["win_rate"] for row in curve) or 1
    for row in curve[:: -math.ceil(len(curve) / 10)][::-1]:
        bar = "#" * round(40 * row["win_rate"] / highest)
        yield f"{row['played']:>11,} games  {bar:<40}  {words.rate(row)}, mean score {row['mean_score']:.1f}"


def wrapped(text: str, first: str = "", indent: int = 0) -> str:
    return textwrap.fill(text, 100, initial_indent=first.ljust(indent), subsequent_indent=" " * indent)


def also_to_csv(path: Path, batch: Batch, strategies: Named) -> Chunks:
    """Play the batch, writing its rows as the chunks go by."""
    sample = batch.part(0, 1).rows(strategies, np.zeros((len(strategies), 1)))
    with writing.replacing(path, earlier_output=opening_of(sample)) as file:
        for number, (part, scores) in enumerate(batch.chunks(strategies.values())):
            rows = replace(batch, deals=part).rows(strategies, scores).sort_values("deal", kind="stable")
            file.write(writing.csv_bytes(rows, header=not number))
            yield part, scores
