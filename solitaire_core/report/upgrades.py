"""Bringing results that earlier versions stored up to today's format."""

from typing import Any

from solitaire_core.stats.objectives import objective_named


def _with_columns(table: dict[str, Any], **constants: object) -> dict[str, Any]:
    new = {name: value for name, value in constants.items() if name not in table["columns"]}
    return {"columns": [*table["columns"], *new], "data": [[*row, *new.values()] for row in table["data"]]}


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Only studies had results, the stake had no name, and tables did not know their objective."""
    facts, tables = dict(stored["facts"]), dict(stored["tables"])
    amounts = facts.pop("vegas")
    facts["stake"] = amounts and ["Vegas", *amounts]
    facts |= {"kind": "study", "own_descriptions": {}}
    maximize = objective_named(facts["objective"], facts["higher_is_better"]).higher_is_better
    tables["trials"] = _with_columns(tables["trials"], objective=facts["objective"], maximize=maximize)
    return {"format": 2, "facts": facts, "tables": tables}
