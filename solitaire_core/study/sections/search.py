"""The search itself, and how to repeat it."""

import shlex

import pandas as pd

from solitaire_core.report import words
from solitaire_core.report.blocks import Blocks, Code, Figure, Heading, Paragraph, Table, table_of
from solitaire_core.report.results import Results, Tables
from solitaire_core.searching.spaces import playing_key
from solitaire_core.searching.trials import Sampling
from solitaire_core.study.evidence import Evidence
from solitaire_core.study.sections.base import Section

_RANKS_SHOWN = 10


def handed_starts(results: Results) -> list[str]:
    return [row["strategy"] for row in results.rows("trials") if row.get("handed") and row["strategy"]]


class HeadStart(Section):
    """Beside the finding, since it changes what the finding means."""

    def show(self, results: Results) -> Blocks:
        if len(starts := handed_starts(results)) > 1:
            yield Paragraph(f'The search had a head start: it was handed {len(starts)} strategies. See "The search".')


def _sampling(results: Results) -> str:
    trials = results.tables["trials"]
    played = (
        f", with {trials['games'].sum():,} games in all" if "games" in trials else " in an Optuna study of your own"
    )
    return (
        f"The {results.facts['sampler']} sampler ran {len(trials):,} trials{played}; "
        f"{(~trials['finished']).sum():,} trials were dropped early. A trial's own value flatters the winner, so "
        "the finalists were played again on validation deals, and the best there went on to the test."
    )


def _inventing(results: Results) -> str:
    trials, facts = results.tables["trials"], results.facts
    text = (
        f"The search invented its rules in {len(trials):,} trials, with {trials['games'].sum():,} games in all. Each "
        "trial drew new rules from the moves that would have changed a game, raced them beside other edits on new "
        "deals, and kept those that won. The last one pruned what did not earn its place."
    )
    if facts["max_rules"]:
        text += (
            f" The list was let grow, and then cut back to {facts['max_rules']} rules; crib-sheet.html has it to print."
        )
    return text + " No rule may remember a card." * (not facts["memory"])


class Progress(Section):
    def measure(self, evidence: Evidence) -> Tables:
        return {"trials": evidence.search.history()}

    def show(self, results: Results) -> Blocks:
        trials, objective = results.tables["trials"], results.objective
        yield Heading("The search")
        yield Paragraph(_inventing(results) if results.facts.get("invent") else _sampling(results))
        yield from self._starts(results)
        yield Figure("progress", "Search progress", lambda plots: plots.progress(trials))
        result = {"Result (95% interval)": lambda row: words.value(row, objective) + ", chosen" * row["chosen"]}
        yield table_of(results.tables["validation"], {**result, "Finalist": "{strategy}", "Deals": "{games:,}"})

    def _starts(self, results: Results) -> Blocks:
        trials = results.tables["trials"]
        if "handed" not in trials:
            yield Paragraph("These results do not record which strategies the search was handed to start from.")
        elif trials["handed"].any():
            yield Paragraph("It was handed these strategies to start from, so it did not discover what they gain:")
            value = f"{{value:{results.objective.pattern if 'games' in trials else '.4g'}}}"
            handed = trials[trials["handed"]].astype({"value": float})
            yield table_of(handed, {"Trial": "{trial}", "Its value": value, "Strategy": "{strategy}"})


class Ranking(Section):
    def measure(self, evidence: Evidence) -> Tables:
        """Every order that has been played, itself or by one that plays alike."""
        settings = evidence.spec.search
        if settings.sampler != "exhaustive" or not isinstance(evidence.search, Sampling):
            return {}
        values = {playing_key(strategy): value for strategy, value in evidence.search.finishers}
        keys = {str(order): playing_key(order) for order in settings.space.everything()}
        rows = [(order, key, values[key]) for order, key in keys.items() if key in values]
        table = pd.DataFrame(rows, columns=["strategy", "plays_as", "value"])
        table.insert(0, "rank", (-settings.objective.sign * table["value"]).rank(method="min").astype(int))
        return {"ranking": table.sort_values("rank", kind="stable", ignore_index=True)}

    def show(self, results: Results) -> Blocks:
        if (table := results.tables.get("ranking")) is None:
            return
        alike = table.groupby("plays_as", sort=False, as_index=False)
        groups = alike.agg(rank=("rank", "first"), value=("value", "first"), orders=("rank", "size"))
        yield Heading("All orders, ranked")
        yield Paragraph(
            f"A rule after a wider one never fires, so the {len(table):,} orders come down to {len(groups):,} lists, "
            "each played once on the training deals. These are the leaders; ranking.csv has every order."
        )
        value = f"{{value:{results.objective.pattern.replace('2', '3')}}}"
        columns = {"Rank": "{rank}", "Plays as": "{plays_as}", "Orders that do": "{orders}", "On training deals": value}
        yield table_of(groups.head(_RANKS_SHOWN), columns)


class Repeating(Section):
    def show(self, results: Results) -> Blocks:
        facts, trials = results.facts, len(results.tables["trials"])
        again = f"{facts['tests']} times, each time on new deals; this is the latest test"
        rows = [("Solitaire Lab", facts["version"]), ("Game", f"{facts['game']}, version {facts['game_version']}")]
        rows += facts["variant"].items()
        rows += [
            (f"Searched: {key}", (", " if " " in "".join(names) else " ").join(names))
            for key, names in facts["rules"].items()
            if names
        ]
        rows += [(f"Own rule {name}", f"code {fingerprint}") for name, fingerprint in facts["own_rules"].items()]
        rows += [("Objective", facts["objective"]), ("Sampler", f"{facts['sampler']}, {trials:,} trials")]
        if facts["race"] and not facts.get("invent"):
            rows.append(("Race", ", then ".join(f"{games:,}" for games in facts["race"]) + " deals"))
        rows.append(("Seed", facts["seed"]))
        for use, (first, count) in facts["deals"].items():
            rows.append((f"{use.capitalize()} deals", f"{count:,}, from index {first}"))
        rows.append(("Tested", "once" if facts["tests"] == 1 else again))
        yield Heading("To repeat this run")
        yield Table(["Setting", "Value"], rows)
        yield from map(Paragraph, facts["notes"])
        if facts["from_file"]:
            limits = facts.get("budget", {"trials": trials}).items()
            budget = " ".join(f"--{unit} {limit}" for unit, limit in limits if limit)
            own = " --rules my_rules.py" if facts["own_rules"] else ""
            yield Code(f"solitaire study {shlex.quote(facts['from_file'])} {budget}{own}")
