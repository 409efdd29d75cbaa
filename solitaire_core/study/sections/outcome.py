"""What every study tells: how the winner did on the test deals, and what it is."""

from itertools import zip_longest

import pandas as pd

from solitaire_core.experiments.rule_effects import measure_firing
from solitaire_core.report import blocks, words
from solitaire_core.report.blocks import Blocks, Code, Figure, Heading, Paragraph, Table, table_of
from solitaire_core.report.results import Results, Tables
from solitaire_core.stats.figures import compare, reversed_pairs, win_rates
from solitaire_core.stats.objectives import OBJECTIVES
from solitaire_core.study.evidence import BEST, Evidence
from solitaire_core.study.sections.base import Section

_FIRING_GAMES = 50_000


class WinRates(Section):
    def measure(self, evidence: Evidence) -> Tables:
        strategies = evidence.pair
        for other in evidence.spec.other_rivals:
            if strategies.setdefault(other.label, other) != other:  # one name, as for look-ahead with two seeds
                strategies[str(other)] = other
        # With the winner first, its gain over every other strategy is paired.
        counts = evidence.testing(evidence.spec.test_games, "testing").counts({BEST: evidence.best} | strategies)
        rates = win_rates(counts).set_index("strategy").loc[list(strategies)].reset_index()
        return {
            "win_rates": rates.assign(definition=list(map(str, strategies.values()))),
            "scores": counts.groupby(["strategy", "score"], observed=True, as_index=False)["games"].sum(),
            **{f"{each.name}_gains": reversed_pairs(compare(counts, objective=each.name)) for each in OBJECTIVES},
        }

    def show(self, results: Results) -> Blocks:
        facts, rates, objective = results.facts, results.tables["win_rates"], results.objective
        yield Heading("Win rates")
        yield Paragraph(f"All on the same test deals. The score is the {facts['score_name']}.")
        yield blocks.rates_table(rates)
        yield Figure("win_rates", "Win rates with their intervals", lambda plots: plots.win_rates(rates))
        for source, win_rate, mean_score in facts["published"]:
            ours = rates.iloc[0]
            yield Paragraph(
                f"The source ({source}) reports {win_rate:.2%} and a mean of {mean_score:.1f} {facts['score_name']}; "
                f"our {facts['baseline']} gives {ours['win_rate']:.2%} and {ours['mean_score']:.1f}. {facts['caveat']}"
            )
        yield from blocks.paired_differences(results.tables[f"{objective.name}_gains"], objective)


class BestStrategy(Section):
    def measure(self, evidence: Evidence) -> Tables:
        game = evidence.spec.game
        if game.weights:
            theirs, ours = (dict(strategy.weights) for strategy in evidence.pair.values())
            rows = [(name, theirs.get(name, 0), ours.get(name, 0), w.description) for name, w in game.weights.items()]
            return {"weights": pd.DataFrame(rows, columns=["weight", "baseline", "best", "description"])}
        batch = evidence.testing(min(_FIRING_GAMES, evidence.spec.test_games))
        fired = [measure_firing(batch, each.rules).assign(strategy=name) for name, each in evidence.pair.items()]
        return {"firing": pd.concat(fired, ignore_index=True)}

    def show(self, results: Results) -> Blocks:
        yield Heading("The best strategy found")
        yield from self._weights(results) if "weights" in results.tables else self._rules(results)
        yield Paragraph("It is saved in best.json. Give that file, or this text, wherever a strategy is taken:")
        yield Code(results.tables["win_rates"]["definition"][1])

    def _weights(self, results: Results) -> Blocks:
        values = {results.facts["best"]: "{best:g}", results.facts["baseline"]: "{baseline:g}"}
        yield Paragraph("It makes the play with the highest sum of these terms, each times its weight.")
        yield table_of(results.tables["weights"], {"Term": "{weight}", **values, "Meaning": "{description}"})

    def _rules(self, results: Results) -> Blocks:
        fired, names = results.tables["firing"], [results.facts["baseline"], results.facts["best"]]
        theirs, ours = (fired[fired["strategy"] == name].to_dict("records") for name in names)
        columns = [map(words.rule_label, theirs), map(words.rule_label, ours), (rule["description"] for rule in ours)]
        rows = [(place, *row) for place, row in enumerate(zip_longest(*columns, fillvalue=""), 1)]
        yield Paragraph("At each step, the first rule in the list that has a move makes it.")
        yield Table(["", *names, "What the latter's rule does"], rows)


class Firing(Section):
    def show(self, results: Results) -> Blocks:
        if (fired := results.tables.get("firing")) is not None:
            yield Heading("How often each rule fires")
            yield Paragraph(f"Over the first {fired['games'][0]:,} test deals.")
            yield Figure("firing", "Moves a game by rule", lambda plots: plots.firing(fired))


class Scores(Section):
    def show(self, results: Results) -> Blocks:
        facts, label = results.facts, results.facts["score_name"].capitalize()
        shown = results.tables["scores"].set_index("strategy").loc[[facts["baseline"], facts["best"]]].reset_index()
        yield Heading("Scores")
        yield Figure("scores", "The histogram of scores", lambda plots: plots.scores(shown, label=label))


class Returns(Section):
    def show(self, results: Results) -> Blocks:
        if stake := results.stake:
            yield Heading(f"{stake.name} return")
            yield Paragraph(
                f"A game costs ${stake.cost} and pays ${stake.pay} for each of the {results.facts['score_name']}."
            )
            yield blocks.returns_table(results.tables["win_rates"], stake)
