"""Everything that a report shows, measured on deals that the search never saw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from solitaire_core.engine.deals import SeededDeals
from solitaire_core.experiments import explain, solving
from solitaire_core.experiments.pool import Pool
from solitaire_core.experiments.simulation import tally
from solitaire_core.searching.spaces import playing_key
from solitaire_core.searching.trials import Search
from solitaire_core.stats import figures
from solitaire_core.strategies.strategy import Strategy
from solitaire_core.study.spec import Spec

Tables = dict[str, pd.DataFrame]
BEST = "best found"
_FIRING_GAMES = 50_000
_POSITION_SHARE = 10  # the heat map plays hundreds of orders, each on this part of the explanation deals


def choose_winner(search: Search, pool: Pool) -> tuple[Strategy, pd.DataFrame]:
    """The finalist that does best on the validation deals. The first trial always takes part."""
    spec, first = search.spec, search.spec.parse(search.trials[0].user_attrs["strategy"])
    leaders = [strategy for strategy, _ in search.finishers[: spec.finalists]]
    finalists = {str(strategy): strategy for strategy in [first, *leaders]}
    rates = figures.win_rates(
        tally(spec.game, finalists, spec.deals("validation", spec.validation_games), pool, "validating")
    )
    winner = rates["strategy"][(search.race.sign * rates[spec.objective]).idxmax()]
    return finalists[winner], rates.assign(chosen=rates["strategy"] == winner)


def ranking(search: Search) -> pd.DataFrame:
    """Every order that has been played, itself or by one that plays alike."""
    values = {playing_key(strategy): value for strategy, value in search.finishers}
    orders = ((str(order), playing_key(order)) for order in search.spec.space.everything())
    table = pd.DataFrame([(*order, values[order[1]]) for order in orders if order[1] in values])
    table.columns = ["strategy", "plays_as", "value"]
    table.insert(0, "rank", (-search.race.sign * table["value"]).rank(method="min").astype(int))
    return table.sort_values("rank", kind="stable", ignore_index=True)


@dataclass
class Evidence:
    spec: Spec
    best: Strategy
    test_number: int
    pool: Pool

    @property
    def baseline_name(self) -> str:
        return self.spec.baseline.label if self.spec.baseline.name else "baseline"

    def test_deals(self, count: int) -> SeededDeals:
        return self.spec.deals("test", count, self.test_number)

    def _on(self, deals: SeededDeals) -> dict[str, Any]:
        """Arguments for the public functions."""
        return {"games": deals.count, "seed": deals.seed, "first_deal": deals.first, "workers": self.pool}

    def _explaining(self, share: int = 1) -> dict[str, Any]:
        deals = self.spec.deals("explanation", max(self.spec.explain_games // share, 1))
        return self._on(deals) | {"objective": self.spec.objective}

    def test(self) -> Tables:
        spec, game = self.spec, self.spec.game
        players = {self.baseline_name: spec.baseline, BEST: self.best}
        for other in spec.compare:
            if players.setdefault(other.label, other) != other:  # one name, as for look-ahead with two seeds
                players[str(other)] = other
        deals = self.test_deals(spec.test_games)
        # With the winner first, its gain over every other strategy is paired.
        counts = tally(game, {BEST: self.best} | players, deals, self.pool, "testing")
        rates = figures.win_rates(counts).set_index("strategy").loc[list(players)].reset_index()
        tables = {
            "win_rates": rates.assign(definition=[str(strategy) for strategy in players.values()]),
            "scores": counts.groupby(["strategy", "score"], observed=True, as_index=False)["games"].sum(),
        }
        for objective in figures.OBJECTIVES:
            tables[f"{objective}_gains"] = figures.reversed_pairs(figures.compare(counts, objective=objective))
        if game.book:
            on = self._on(self.test_deals(min(_FIRING_GAMES, deals.count)))
            fired = [
                explain.firing(game, players[name].rules, **on).assign(strategy=name) for name in list(players)[:2]
            ]
            tables["firing"] = pd.concat(fired, ignore_index=True)
        else:
            ours, theirs = dict(self.best.weights), dict(spec.baseline.weights)
            rows = [(name, theirs.get(name, 0), ours.get(name, 0), w.description) for name, w in game.weights.items()]
            tables["weights"] = pd.DataFrame(rows, columns=["weight", "baseline", "best", "description"])
        return tables

    def rule_worth(self) -> Tables:
        return {"rule_worth": explain.rule_worth(self.spec.game, self.best, **self._explaining())}

    def positions(self) -> Tables:
        return {"positions": explain.position_effects(self.spec.game, self.best, **self._explaining(_POSITION_SHARE))}

    def crib_sheet(self) -> Tables:
        sheet = explain.crib_sheet(self.spec.game, self.best, margin=self.spec.margin, **self._explaining())
        return {"crib_sheet": sheet, "crib_check": pd.DataFrame([sheet.attrs])}

    def disagreements(self) -> Tables:
        pair = {self.baseline_name: self.spec.baseline, BEST: self.best}
        deals = self.test_deals(min(self.spec.test_games, 10_000))
        found = explain.disagreements(self.spec.game, pair, **self._on(deals))
        return {"disagreements": found.groupby("winner", observed=True).head(5)}

    def variants(self) -> Tables:
        players = {self.baseline_name: self.spec.baseline, BEST: self.best}
        deals = self.test_deals(self.spec.explain_games)
        return {"variants": explain.variant_effects(self.spec.game, players, **self._on(deals))}

    def stranded(self) -> Tables:
        on, players = (
            self._on(self.test_deals(self.spec.explain_games)),
            {self.baseline_name: self.spec.baseline, BEST: self.best},
        )
        tables = [
            explain.stranded_cards(self.spec.game, one, **on).assign(strategy=name) for name, one in players.items()
        ]
        return {"stranded": pd.concat(tables, ignore_index=True)}

    def lookahead(self) -> Tables:
        game, efforts = self.spec.game, self.spec.efforts or [self.spec.game.default_effort]
        players = {BEST: self.best} | {f"look-ahead {effort}": self.best.looking_ahead(effort) for effort in efforts}
        counts = tally(game, players, self.test_deals(self.spec.lookahead_games), self.pool, "looking ahead")
        rates = figures.win_rates(counts).assign(effort=[0, *efforts])
        return {"lookahead": rates, "lookahead_gains": figures.compare(counts)}

    def ceiling(self) -> Tables:
        game, deals = self.spec.game, self.test_deals(self.spec.solve_games)
        share = solving.winnable_share(solving.solve(game, **self._on(deals)))
        found = explain.mistakes(game, self.best, **self._on(deals.part(0, max(deals.count // 10, 1))))
        return {"ceiling": share, "mistakes": found}

    def section(self, name: str) -> tuple[str, Callable[[], Tables]]:
        """A key that changes whenever the section's settings do, and the function that measures it."""
        spec = self.spec
        settings = {
            "lookahead": (spec.lookahead_games, *(spec.efforts or [spec.game.default_effort])),
            "ceiling": (spec.solve_games,),
            "crib_sheet": (spec.explain_games, spec.margin),
        }
        parts = ("test", self.test_number, name, *settings.get(name, (spec.explain_games,)))
        return " ".join(map(str, parts)), getattr(self, name)
