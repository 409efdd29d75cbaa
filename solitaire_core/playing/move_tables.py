"""The kernels' rows of moves, as users read them."""

from difflib import get_close_matches

import numpy as np
import pandas as pd

from solitaire_core.engine.compiling import Record
from solitaire_core.games.parts import Tables


def field_of(tables: Tables, row: Record, features: np.ndarray, name: str) -> object:
    if name == "kind":
        return tables.kinds[row["kind"]]
    if name == "card":
        return tables.subject_name(int(row["subject"]))
    if name in ("source", "target"):
        return int(row[name])
    if name in tables.features:
        return tables.features[name](features[list(tables.features).index(name)])
    close = get_close_matches(name, ["kind", "card", "source", "target", *tables.features], n=1)
    advice = f"Did you mean {close[0]!r}?" if close else "Its fields are the columns of position.features."
    raise AttributeError(f"A move has no {name!r}. {advice}")


def frame_of(tables: Tables, rows: np.ndarray, features: np.ndarray) -> pd.DataFrame:
    places, subjects = pd.factorize(rows["subject"])
    labels = {
        "kind": pd.Categorical.from_codes(rows["kind"], tables.kinds),
        "card": pd.Categorical.from_codes(places, list(map(tables.subject_name, subjects.tolist()))),
        "source": rows["source"],
        "target": rows["target"],
    }
    # Conditions come before any numbers.
    names, conditions = list(tables.features), list(tables.features.values()).count(bool)
    numbers = features[:, conditions:].astype(np.result_type(features, np.int16))
    parts = [(features[:, :conditions].astype(bool), names[:conditions]), (numbers, names[conditions:])]
    return pd.concat([pd.DataFrame(labels), *(pd.DataFrame(part, columns=named) for part, named in parts)], axis=1)
