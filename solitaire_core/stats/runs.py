"""Checking a table of results before any figure is made from it.

A *run* is one strategy on one set of deals. It comes as *rows*, one a deal, or as *counts* of each score.
A table may have been through CSV, so the label 7 is the label "7".
"""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from solitaire_core.errors import InputError, counted, game_in, shorten, warn

GIVEN = "given"  # It stands in place of a seed when the deals are the user's own.
_TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_CHECKSUMS, _BEYOND_CHANCE = 2**32, 1e-4
_LABELS = ("variant", "definition", "seed")
_OTHERS = ("deal", "checksum", "first_deal", "last_deal", "knew")


class Stretch(NamedTuple):
    """The deals of a run of counts."""

    seed: str
    checksum: float
    first_deal: int
    last_deal: int


def need(table: object, columns: Iterable[str], source: str) -> None:
    """Refuse anything but a table, with rows, that has these columns."""
    if not isinstance(table, pd.DataFrame):
        joining = " To join several: pd.concat([a, b])." if isinstance(table, list | tuple | dict) else ""
        raise InputError(f"Expected the table that `{source}` returns, not a {type(table).__name__}.{joining}")
    if missing := [column for column in columns if column not in table]:
        raise InputError(f"Expected the table that `{source}` returns. This one lacks: {', '.join(missing)}.")
    if table.empty:
        raise InputError(f"Expected the table that `{source}` returns. This one has no rows.")


def _as_text(column: pd.Series) -> pd.Categorical:
    codes, values = pd.factorize(column)
    # pandas reads a column of whole numbers as floats if one is missing.
    wholes = (int(value) if isinstance(value, float) and value.is_integer() else value for value in values)
    texts = [str(value).strip() for value in wholes]
    return pd.Categorical([*texts, None])[codes]  # a missing value's code is -1


def _refuse_any(column: pd.Series, bad: np.ndarray, expected: str) -> None:
    if bad.any():
        value = column.to_numpy(object)[bad.argmax()]
        found = "is empty" if pd.isna(value) else f"holds {shorten(repr(value))}"
        raise InputError(
            f"The column {column.name} {found} in row {bad.argmax():,}, counting from 0, and must be {expected}. "
            f"Mend or drop such rows; there are {bad.sum():,}."
        )


def _truths(column: pd.Series) -> pd.Series:
    if column.dtype == bool:
        return column
    codes, values = pd.factorize(column)
    meanings = [_TRUTH.get(str(value).strip().lower().removesuffix(".0"), -1) for value in values]
    truths = np.array([*meanings, -1], dtype=np.int8)[codes]
    _refuse_any(column, truths < 0, "True or False")
    return pd.Series(truths > 0)


def _numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "i" and not column.hasnans:
        return column
    numbers = pd.to_numeric(column, errors="coerce").astype(float)
    _refuse_any(column, ~np.isfinite(numbers.to_numpy()), "a number")
    return numbers


def numeric_columns(runs: object) -> list[str]:
    if not isinstance(runs, pd.DataFrame):
        return []
    return [str(name) for name, kind in runs.dtypes.items() if pd.api.types.is_numeric_dtype(kind)]


def one_for_each_row(given: Any, table: pd.DataFrame, who: str) -> pd.Series:
    """What a user's function gave for a table, in the order of its rows."""
    if np.shape(given) != (len(table),):
        found = f"has the shape {np.shape(given)}" if np.ndim(given) else f"is {shorten(repr(given))}"
        raise InputError(f"{who} must give a number for each of {len(table):,} rows. Its result {found}.")
    is_reordered = isinstance(given, pd.Series) and given.index.sort_values().equals(table.index)
    return pd.Series(np.asarray(given.sort_index() if is_reordered else given))


def _called(function: Callable[[pd.DataFrame], Any], results: pd.DataFrame, name: str) -> np.ndarray:
    try:
        given = function(results.copy(deep=False))
    except Exception as error:
        message = f"The objective {name} raised {type(error).__name__}: {error}."
        if isinstance(error, KeyError | AttributeError):
            more = "" if "length" in results else " details=True adds more."
            message += f" The columns are {', '.join(map(str, results))}.{more}"
        raise InputError(message) from error
    return _numbers(one_for_each_row(given, results, f"The objective {name}").rename(name)).to_numpy(float)


def own_scores(results: pd.DataFrame, function: Callable[[pd.DataFrame], Any], name: str) -> np.ndarray:
    """What the user's function gives for each row, checked."""
    # Scores are stored in small integers, which the user's arithmetic would overflow without a word.
    small = [column for column, kind in results.dtypes.items() if kind in (np.int8, np.int16, np.int32)]
    results = results.reset_index(drop=True).astype(dict.fromkeys(small, np.int64))
    scores = _called(function, results, name)
    if not np.allclose(_called(function, results.tail(1).reset_index(drop=True), name), scores[-1]):
        raise InputError(f"The objective {name} must score each game alone, but its result depends on other rows.")
    return scores


def labelled(table: pd.DataFrame) -> pd.DataFrame:
    """Just the columns that say which game, strategy and deals a table is from."""
    table = table.reset_index(drop=True)
    labels = {name: _as_text(table[name]) for name in _LABELS if name in table}
    kept = table[[name for name in _OTHERS if name in table]].assign(**labels)
    return kept.assign(checksum=kept["checksum"].fillna(0)) if "checksum" in kept else kept


def tidied(runs: pd.DataFrame) -> pd.DataFrame:
    """The columns that we know, with their proper types. Only counts have `games`."""
    runs = runs.reset_index(drop=True)
    _refuse_any(runs["strategy"], runs["strategy"].isna().to_numpy(), "a name (pandas reads NA and None as empty)")
    tidy = labelled(runs).assign(strategy=runs["strategy"], won=_truths(runs["won"]), score=_numbers(runs["score"]))
    if "deal" in runs:
        if "baseline_score" in runs and runs["deal"].hasnans:
            raise InputError("This table mixes rows with counts (rows=False). Simulate all of it in one way.")
        return tidy.assign(deal=_numbers(runs["deal"]))
    if "games" in runs:
        games = _numbers(runs["games"])
        _refuse_any(games, ((games < 0) | (games % 1 != 0)).to_numpy(), "a count of games")
        tidy["games"] = games.astype(np.int64)
    if "baseline_score" in runs and "baseline_won" in runs:
        tidy = tidy.assign(baseline_won=_truths(runs["baseline_won"]), baseline_score=_numbers(runs["baseline_score"]))
    return tidy


def deal_keys(rows: pd.DataFrame) -> list[str]:
    return [key for key in ("seed", "checksum", "deal") if key in rows]


def names_its_deals(rows: pd.DataFrame) -> bool:
    """A table that a user made or cut down may not, nor one of own deals from version 0.1."""
    if "seed" not in rows or rows["seed"].hasnans:
        return False
    checksums = rows.get("checksum", 0)
    return not ((rows["seed"] == GIVEN) & (checksums == 0)).any()


def check_one_setting(rows: pd.DataFrame, who: str) -> None:
    for label, plural in (("variant", "variants"), ("definition", "lists or versions of a rule")):
        if label in rows and len(found := rows[label].dropna().unique()) > 1:
            both = " and ".join(repr(shorten(text, 80)) for text in found[:2])
            raise InputError(f"{who} covers several {plural}: {both}. Keep them apart, each under its own name.")


def check_own_deals_differ(checksums: np.ndarray, who: str) -> None:
    """Among very many deals, a few share a checksum by chance. So a repeat is proved only beyond that number."""
    repeats = len(checksums) - len(pd.unique(checksums))
    by_chance = math.comb(len(checksums), 2) / _CHECKSUMS
    if repeats and special.pdtrc(repeats - 1, by_chance) < _BEYOND_CHANCE:
        raise InputError(
            f"{who} has the same deal twice ({counted(repeats, 'repeats')} among your own deals), and a deal played "
            "again is no new evidence. Give each deal once."
        )


def check_each_deal_once(rows: pd.DataFrame, who: str) -> None:
    _check_each_number_once(rows, who)
    if "deal" in rows and "checksum" in rows:
        checksums = rows["checksum"].to_numpy()
        check_own_deals_differ(checksums[checksums != 0], who)


def _check_each_number_once(rows: pd.DataFrame, who: str) -> None:
    keys = deal_keys(rows)
    if "deal" not in rows or (rows["deal"].is_monotonic_increasing and rows["deal"].is_unique):
        return
    if repeats := int(rows.duplicated(keys).sum()):
        if names_its_deals(rows):
            raise InputError(
                f"{who} has the same deal twice ({repeats:,} repeats), and a deal played again is no new evidence. "
                "Use another seed or first_deal for each run, or drop the repeats. "
                "To resample on purpose, drop the column deal."
            )
        warn(f"{who} has {repeats:,} repeated deal numbers. If the deals repeat, the figures are wrong.")


def stretches(counts: pd.DataFrame) -> dict[Stretch, int]:
    """The games counted for each run, in order. Empty if the table does not say which deals they were."""
    if "first_deal" not in counts or "last_deal" not in counts or not names_its_deals(counts):
        return {}
    if counts["first_deal"].hasnans:
        return {}
    keyed = counts.assign(checksum=counts.get("checksum", 0))
    games = keyed.groupby(list(Stretch._fields), observed=True)["games"].sum()
    return dict(sorted((Stretch(*key), total) for key, total in games.items()))


def _check_counted_once(counts: pd.DataFrame, who: str) -> None:
    runs = stretches(counts)
    is_doubled = any(games > run.last_deal - run.first_deal + 1 for run, games in runs.items())
    overlaps = any(
        (one.seed, one.checksum) == (other.seed, other.checksum) and other.first_deal <= one.last_deal
        for one, other in pairwise(runs)
    )
    if is_doubled or overlaps:
        raise InputError(
            f"{who} has the same deals twice, and a deal played again is no new evidence. "
            "Use another seed or first_deal for each run."
        )
    if not runs and counts.duplicated([key for key in ("seed", "score", "baseline_score") if key in counts]).any():
        warn(
            f"{who}: the column games is read as counts, and some scores are counted more than once. "
            "If they are of the same deals, or the column means something else, the figures are wrong."
        )


def by_strategy(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each strategy's results, checked: one game, one definition, each deal once, and no value missing."""
    need(runs, ("strategy", "won", "score"), "simulate")
    tidy = tidied(runs)
    groups = dict(iter(tidy.groupby(_as_text(tidy["strategy"]), sort=False, observed=True)))
    for name, rows in groups.items():
        who = f"The strategy {shorten(name)!r}"
        check_one_setting(rows, who)
        check_each_deal_once(rows, who)
        if "games" in rows:
            _check_counted_once(rows, who)
    return groups


def by_variant(runs: pd.DataFrame) -> list[pd.DataFrame]:
    """The table, or its part for each variant if one name stands for a strategy in several.

    Where each variant has names of its own, they stay together, so that a variant can be compared with another.
    """
    need(runs, ("strategy", "won", "score"), "simulate")
    if "variant" not in runs or runs["variant"].hasnans or runs["variant"].nunique() < 2:
        return [runs]
    variants = _as_text(runs["variant"])
    names = _as_text(runs["strategy"])
    if not pd.DataFrame({"variant": variants, "name": names}).drop_duplicates()["name"].duplicated().any():
        return [runs]
    return [rows for _, rows in runs.groupby(variants, sort=False, observed=True)]


def counts_of(rows: pd.DataFrame) -> np.ndarray:
    return rows["games"].to_numpy() if "games" in rows else np.ones(len(rows), dtype=np.int64)


def score_counts(runs: pd.DataFrame) -> pd.DataFrame:
    """The number of games that each strategy ended with each score."""
    need(runs, ["strategy", "score"], "simulate")
    rows = pd.concat(by_strategy(runs.assign(won=False)).values())
    counted = rows.assign(games=counts_of(rows), strategy=rows["strategy"].astype(str))
    return counted.groupby(["strategy", "score"], sort=False)["games"].sum().reset_index()


def gained_and_lost(pairs: pd.DataFrame) -> tuple[int, int]:
    """The deals that only the strategy won, and that only its baseline won."""
    counts = counts_of(pairs)
    won = pairs["won"].to_numpy(bool)
    baseline_won = pairs["baseline_won"].to_numpy(bool)
    return int(counts[won & ~baseline_won].sum()), int(counts[baseline_won & ~won].sum())


def paired(rows: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """A strategy's results, with the baseline's on the same deals."""
    if "variant" in rows:
        games = sorted({game_in(text) for side in (rows, baseline) for text in side["variant"].dropna().unique()})
        if len(games) > 1:
            raise InputError(f"{games[0]} cannot be compared with {games[1]}: they are different games.")
    return _paired_rows(rows, baseline) if "deal" in rows else _paired_counts(rows, baseline)


def _other_deals() -> InputError:
    return InputError("The strategies were not played on the same deals. Simulate them in one call.")


def _paired_rows(rows: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    keys = deal_keys(rows)
    if not names_its_deals(rows) or not names_its_deals(baseline):
        keys = [key for key in keys if key != "checksum"]
        if any(side.duplicated(keys).any() for side in (rows, baseline)):
            raise InputError("A strategy has the same deal twice. Give each run its own strategy name.")
        warn("This table does not say which deals were played. They are paired by number.")
    theirs = baseline[[*keys, "won", "score"]].rename(columns={"won": "baseline_won", "score": "baseline_score"})
    pairs = rows.merge(theirs, on=keys)
    if not len(pairs) == len(rows) == len(baseline):
        raise _other_deals()
    return pairs


def _paired_counts(counts: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    if "baseline_score" not in counts or "games" not in counts:
        raise InputError("Pairing needs the column deal, or the counts that `simulate` gives with rows=False.")
    if stretches(counts) and stretches(baseline) and stretches(counts) != stretches(baseline):
        raise _other_deals()
    theirs, own = (side.groupby("baseline_score")["games"].sum() for side in (counts, baseline))
    if not baseline["score"].eq(baseline["baseline_score"]).all() or not theirs.equals(own):
        raise InputError("Counts are paired with their call's first strategy only. Simulate with the baseline first.")
    return counts
