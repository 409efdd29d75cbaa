"""The sections that every report has."""

import shlex
from collections.abc import Iterator
from itertools import zip_longest

import pandas as pd

from solitaire_core.report import plots, words
from solitaire_core.report.blocks import Block, Code, Figure, Heading, Paragraph, Table, table_of
from solitaire_core.report.results import Results
from solitaire_core.report.words import Row
from solitaire_core.stats.figures import WITHIN_NOISE

Blocks = Iterator[Block]


def gains_table(frame: pd.DataFrame, objective: str) -> Table:
    columns = {"Strategy": "{strategy}", "Minus": "{baseline}"}
    return table_of(
        frame,
        {
            **columns,
            "Difference (95% interval)": lambda row: words.difference(row, objective),
            **({"Only it won": "{gained:,}", "Only it lost": "{lost:,}"} if objective == "win_rate" else {}),
            "p (Holm)": lambda row: words.p_value(row["p_holm"]),
            "Verdict": "{verdict}",
        },
    )


def rates_table(frame: pd.DataFrame) -> Table:
    figures = {"Win rate (95% interval)": words.rate, "Mean score (95% interval)": words.mean}
    return table_of(frame, {"Strategy": "{strategy}", "Knew": "{knew}", "Deals": "{games:,}", **figures})


def rates(results: Results) -> Blocks:
    facts, table, objective = results.facts, results.tables["win_rates"], results.facts["objective"]
    yield Heading("Win rates")
    yield Paragraph(f"All on the same test deals. The score is the {facts['score_name']}.")
    yield rates_table(table)
    yield Figure("win_rates", "Win rates with their intervals", lambda: plots.win_rates(table))
    for source, win_rate, mean_score in facts["published"]:
        ours = table.iloc[0]
        yield Paragraph(
            f"The source ({source}) reports {win_rate:.2%} and a mean of {mean_score:.1f} {facts['score_name']}; "
            f"our {facts['baseline']} gives {ours['win_rate']:.2%} and {ours['mean_score']:.1f}. {facts['caveat']}"
        )
    gains = results.tables[f"{objective}_gains"]
    test = "Tango's interval and McNemar's exact test" if objective == "win_rate" else "the paired t interval and test"
    yield Heading(f"Paired differences in {objective.replace('_', ' ')}")
    yield Paragraph(f"Each pair is compared deal by deal, with {test}. The p-values are corrected for their number.")
    yield gains_table(gains, objective)
    if noisy := gains["baseline"][gains["verdict"] == WITHIN_NOISE].tolist():
        yield Paragraph(f"The difference from {' and from '.join(noisy)} is within noise: these deals do not show one.")
    yield Figure("differences", "Paired differences", lambda: plots.differences(gains, objective=objective))


def rule_label(row: Row) -> str:
    number = f"{row['number']:.0f} " if row["number"] and row["number"] > 0 else ""
    return f"{number}{row['rule']}{' (remembers)' if row['remembers'] else ''}"


def best_strategy(results: Results) -> Blocks:
    facts, tables = results.facts, results.tables
    yield Heading("The best strategy found")
    if "weights" in tables:
        yield Paragraph("It makes the play with the highest sum of these terms, each times its weight.")
        columns = {
            "Term": "{weight}",
            facts["best"]: "{best:g}",
            facts["baseline"]: "{baseline:g}",
            "Meaning": "{description}",
        }
        yield table_of(tables["weights"], columns)
    else:
        fired = tables["firing"]
        best, baseline = (fired[fired["strategy"] == facts[name]].to_dict("records") for name in ("best", "baseline"))
        rows = [
            (
                place,
                rule_label(theirs) if theirs else "",
                *((rule_label(ours), ours["description"]) if ours else ("", "")),
            )
            for place, (theirs, ours) in enumerate(zip_longest(baseline, best), 1)
        ]
        yield Paragraph("At each step, the first rule in the list that has a move makes it.")
        yield Table(["", facts["baseline"], facts["best"], "What the latter's rule does"], rows)
    yield Paragraph("It is saved in best.json. Give that file, or this text, wherever a strategy is taken:")
    yield Code(tables["win_rates"]["definition"][1])


def search_progress(results: Results) -> Blocks:
    facts, trials = results.facts, results.tables["trials"]
    maximize = facts["objective"] == "win_rate" or facts["higher_is_better"]
    yield Heading("The search")
    yield Paragraph(
        f"The {facts['sampler']} sampler ran {len(trials):,} trials, with {trials['games'].sum():,} games in all; "
        f"{(~trials['finished']).sum():,} trials were dropped early. Values on training deals flatter the winner, "
        "so the finalists were played again on validation deals, and the best there went on to the test."
    )
    yield Figure(
        "progress", "Search progress", lambda: plots.progress(trials, objective=facts["objective"], maximize=maximize)
    )
    figure = words.rate if facts["objective"] == "win_rate" else words.mean
    columns = {"Finalist": "{strategy}", "Validation deals": "{games:,}", "Result (95% interval)": figure}
    yield table_of(results.tables["validation"], {**columns, "Chosen": lambda row: "yes" * row["chosen"]})


def firing(results: Results) -> Blocks:
    if (fired := results.tables.get("firing")) is not None:
        yield Heading("How often each rule fires")
        yield Paragraph(f"Over the first {fired['games'][0]:,} test deals.")
        yield Figure("firing", "Moves a game by rule", lambda: plots.firing(fired))


def scores(results: Results) -> Blocks:
    facts, counts = results.facts, results.tables["scores"]
    shown = counts.set_index("strategy").loc[[facts["baseline"], facts["best"]]].reset_index()
    yield Heading("Scores")
    yield Figure(
        "scores", "The histogram of scores", lambda: plots.scores(shown, label=facts["score_name"].capitalize())
    )


def vegas(results: Results) -> Blocks:
    if not results.facts["vegas"]:
        return
    stake, pay = results.facts["vegas"]

    def against_stake(row: Row) -> str:
        low, high = (pay * (row[key] or float("nan")) for key in ("score_low", "score_high"))
        return "above it" if low > stake else "below it" if high < stake else WITHIN_NOISE

    yield Heading("Vegas return")
    yield Paragraph(f"A game costs ${stake} and pays ${pay} for each card on the foundations.")
    columns = {"Mean return (95% interval)": lambda row: words.dollars(row, pay), "Against the stake": against_stake}
    yield table_of(results.tables["win_rates"], {"Strategy": "{strategy}", "Deals": "{games:,}", **columns})


def repeating(results: Results) -> Blocks:
    facts, trials = results.facts, len(results.tables["trials"])
    times = (
        "once" if facts["tests"] == 1 else f"{facts['tests']} times, each time on new deals; this is the latest test"
    )
    rows = [
        ("Solitaire Lab", facts["version"]),
        ("Game", f"{facts['game']}, version {facts['game_version']}"),
        *facts["variant"].items(),
        *((f"Searched: {key}", " ".join(names)) for key, names in facts["rules"].items() if names),
        *((f"Own rule {name}", f"code {fingerprint}") for name, fingerprint in facts["own_rules"].items()),
        ("Objective", facts["objective"]),
        ("Sampler", f"{facts['sampler']}, {trials:,} trials"),
        ("Race", ", then ".join(f"{games:,}" for games in facts["race"]) + " deals"),
        ("Seed", facts["seed"]),
        *(
            (f"{use.capitalize()} deals", f"{count:,}, from index {first}")
            for use, (first, count) in facts["deals"].items()
        ),
        ("Tested", times),
    ]
    yield Heading("To repeat this run")
    yield Table(["Setting", "Value"], rows)
    yield from map(Paragraph, facts["notes"])
    if facts["from_file"]:
        own = " --rules my_rules.py" if facts["own_rules"] else ""
        yield Code(f"solitaire study {shlex.quote(facts['from_file'])} --trials {trials}{own}")
