"""The report of a study: the finding, the winner in words, the evidence, and then how it was found."""

import re
import shlex
from collections.abc import Iterable
from decimal import ROUND_UP
from pathlib import Path

from solitaire_core import extensions
from solitaire_core.errors import headline
from solitaire_core.report import blocks, words
from solitaire_core.report.blocks import Blocks, Bullets, Cell, Code, Figure, Heading, Page, Paragraph, Table, table_of
from solitaire_core.report.legend import DESCRIPTION_FILE
from solitaire_core.report.page import CRIB_SHEETS, crib_sheet_page, report_files
from solitaire_core.report.results import StudyResults
from solitaire_core.stats.objectives import WIN_RATE

_LONGEST_TYPED = 200  # A strategy of more characters than this is not written out in a command.
_RANKS_SHOWN = 10


def replay_command(results: StudyResults, deal: int | str, names: Iterable[str]) -> str:
    """A shell command. It gives a strategy by its rules, since a name such as `tuned` may come to mean others."""
    facts, legend = results.facts, results.facts.legend
    command = ["solitaire", "replay", legend.typed_game or facts.game, *legend.flags]
    command += ["--seed", str(facts.seed), "--deal", str(deal)]
    strategies = {name: legend.strategies[name] for name in names}
    for name, strategy in strategies.items():
        is_too_long = name == facts.best and len(strategy.typed) > _LONGEST_TYPED
        command += ["--strategy", "best.json" if is_too_long else strategy.typed]
    if any(strategy.has_own_rules for strategy in strategies.values()):
        command += ["--rules", "my_rules.py"]
    # Double quotes work in Windows' shells too.
    return " ".join(
        f'"{word}"' if re.fullmatch(r"[\w .,=+-]* [\w .,=+-]*", word) else shlex.quote(word) for word in command
    )


def _head_start(results: StudyResults) -> Blocks:
    """It stands beside the finding, since it changes what the finding means."""
    starts = [row for row in results.rows("trials") if row.get("handed") and row["strategy"]]
    if len(starts) > 1:
        yield Paragraph(f'The search had a head start: it was handed {len(starts)} strategies. See "The search".')


def _what_it_values(results: StudyResults) -> list[str]:
    rows = sorted(results.rows("weights"), key=lambda row: -abs(row["best"]))
    sides = {"seeks": [row for row in rows if row["best"] > 0], "avoids": [row for row in rows if row["best"] < 0]}
    return [
        f"Count for count, it {verb} most: {'; '.join(row['description'] for row in side[:3])}."
        for verb, side in sides.items()
        if side
    ]


def _winner(results: StudyResults) -> Blocks:
    facts, tables = results.facts, results.tables
    if "weights" in tables:
        values = {facts.best: "{best:g}", facts.baseline: "{baseline:g}"}
        if "with" in facts.rules:
            yield Paragraph(
                "It plans its way to the position with the highest sum of these counts, each times its weight."
            )
            yield Bullets(_what_it_values(results))
        else:
            yield Paragraph("It makes the play with the highest sum of these terms, each times its weight.")
        yield table_of(tables["weights"], {"Term": "{weight}", **values, "Meaning": "{description}"})
        return
    yield Paragraph("At each step, the first of these rules that has a move makes it.")
    rules = tables["firing"][tables["firing"]["strategy"] == facts.best]
    columns: dict[str, Cell] = {"": "{position}", "Do this": "{description}", "Rule": words.rule_label}
    if not facts.invent:
        theirs = tables["firing"][tables["firing"]["strategy"] == facts.baseline].set_index("rule")["position"]
        columns[f"Its place in {facts.baseline}"] = lambda row: theirs.get(row["rule"], "none")
    yield table_of(rules, columns)
    yield Bullets(facts.legend.strategies[facts.best].definitions)


def _best_strategy(results: StudyResults) -> Blocks:
    yield Heading("The best strategy found")
    yield from _winner(results)
    yield Paragraph("It is saved in best.json. Give that file wherever a strategy is taken.")


def _precedences(results: StudyResults) -> Blocks:
    if (table := results.tables.get("precedences")) is None:
        return
    (check,), objective = results.rows("precedence_check"), results.facts.judged_by
    yield Heading("Which priorities matter")
    yield Paragraph(
        f"Of the {check['pairs']} pairs of rules, {len(table)} are kept in order here. An order that keeps those, "
        f"and is otherwise free, loses no more than {words.bound(check['margin'], objective, ROUND_UP)}. "
        f"{check['orders']} such orders played {check['games']:,} new deals, and by its 95% interval none lost more."
    )
    if len(table):
        yield Figure("precedences", "The rules that must come before others", lambda plots: plots.precedences(table))


def _single_moves(results: StudyResults) -> Blocks:
    if text := words.single_moves(results):
        table, objective = results.tables["single_moves"], results.facts.judged_by
        yield Heading("Could one move improve it?")
        played = f"All {len(table)} single moves that could change a game were played on new deals."
        yield Paragraph(f"{text} {played} These could gain most:")
        gains: dict[str, Cell] = {
            "Its gain": lambda row: format(objective.scale * row["gain"], objective.difference_pattern),
            "At most": lambda row: format(objective.scale * row["at_most"], objective.difference_pattern),
        }
        yield table_of(table.head(3), {"Move": "{move}", **gains, "Deals": "{games:,}"})


def _win_rates(results: StudyResults) -> Blocks:
    facts, rates, objective = results.facts, results.tables["win_rates"], results.facts.judged_by
    yield Heading("Win rates")
    yield Paragraph(f"All on the same test deals. The score is the {facts.score_name}.")
    yield blocks.rates_table(rates, objective)
    yield Figure("win_rates", "Win rates with their intervals", lambda plots: plots.win_rates(rates))
    for source, win_rate, mean_score in facts.published:
        ours = rates.iloc[0]
        yield Paragraph(
            f"The source ({source}) reports {win_rate:.2%} and a mean of {mean_score:.1f} {facts.score_name}; "
            f"our {facts.baseline} gives {ours['win_rate']:.2%} and {ours['mean_score']:.1f}. {facts.caveat}"
        )
    shown = WIN_RATE if objective.currency else objective  # A gain in dollars is told with the returns.
    yield from blocks.paired_differences(results.tables[shown.gains_table], shown)


def _returns(results: StudyResults) -> Blocks:
    if results.facts.stake:
        tables = results.tables
        yield from blocks.returns(
            tables["win_rates"], tables["scores"], tables["mean_score_gains"], results.facts.stake
        )


def _firing(results: StudyResults) -> Blocks:
    if (fired := results.tables.get("firing")) is not None:
        yield Heading("How often each rule fires")
        yield Paragraph(f"Over the first {fired['games'][0]:,} test deals.")
        yield Figure("firing", "Moves a game by rule", lambda plots: plots.firing(fired))


def _scores(results: StudyResults) -> Blocks:
    facts, label = results.facts, results.facts.score_name.capitalize()
    shown = results.tables["scores"].set_index("strategy").loc[[facts.baseline, facts.best]].reset_index()
    yield Heading("Scores")
    yield Figure("scores", "The histogram of scores", lambda plots: plots.scores(shown, label=label))


def _switched_on(results: StudyResults) -> Blocks:
    for name in extensions.SECTION_NAMES:
        if name in results.tables:
            yield from extensions.section(name).tell(results)


def _sampling(results: StudyResults) -> str:
    trials = results.tables["trials"]
    played = (
        f", with {trials['games'].sum():,} games in all" if "games" in trials else " in an Optuna study of your own"
    )
    if results.facts.sampler == "evolution":
        return (
            f"An evolution strategy ran {len(trials):,} trials{played}, each a random step from the mean of the best "
            "recent ones. The last few such means played the validation deals, and the best there went on to the test."
        )
    return (
        f"The {results.facts.sampler} sampler ran {len(trials):,} trials{played}; "
        f"{(~trials['finished']).sum():,} trials were dropped early. A trial's own value flatters the winner, so "
        "the finalists were played again on validation deals, and the best there went on to the test."
    )


def _climbing(results: StudyResults) -> str:
    trials = results.tables["trials"]
    start = "a random order" if results.facts.cold else "the best of its starts"
    return (
        f"From {start}, the search climbed by moving one rule at a time, in {len(trials):,} trials and "
        f"{trials['games'].sum():,} games. Each trial raced the most promising moves on new deals, and made those that "
        "clearly gained. The last list then met the starts on validation deals, and the best there was tested. "
        "The plot is of a few thousand other deals, too few to show small gains."
    )


def _inventing(results: StudyResults) -> str:
    trials, facts = results.tables["trials"], results.facts
    text = (
        f"The search invented its rules in {len(trials):,} trials, with {trials['games'].sum():,} games in all. Each "
        "trial drew new rules from the moves that would have changed a game, raced them beside other edits on new "
        "deals, and kept those that won. The last one pruned what did not earn its place."
    )
    if facts.max_rules:
        text += f" The list was allowed to grow, and then cut back to {facts.max_rules} rules."
    if not facts.memory:
        text += " No rule may remember a card."
    return f"{text} The file crib-sheet.html has the list to print."


def _starts(results: StudyResults) -> Blocks:
    trials = results.tables["trials"]
    if "handed" not in trials:
        yield Paragraph("These results do not record which strategies the search was handed to start from.")
    elif trials["handed"].any():
        if results.facts.cold:
            yield Paragraph("It started from these, of which the first is random:")
        else:
            yield Paragraph("It was handed these strategies to start from, so it did not discover what they gain:")
        value = f"{{value:{results.facts.judged_by.pattern if 'games' in trials else '.4g'}}}"
        handed = trials[trials["handed"]].astype({"value": float})
        yield table_of(handed, {"Trial": "{trial}", "Its value": value, "Strategy": "{strategy}"})


def _search(results: StudyResults) -> Blocks:
    trials, objective = results.tables["trials"], results.facts.judged_by
    yield Heading("The search")
    tell = {"invention": _inventing, "climb": _climbing}.get(results.facts.sampler, _sampling)
    yield Paragraph(tell(results))
    yield from _starts(results)
    yield Figure("progress", "Search progress", lambda plots: plots.progress(trials))
    result = {"Result (95% interval)": lambda row: words.value(row, objective) + (", chosen" if row["chosen"] else "")}
    yield table_of(results.tables["validation"], {**result, "Finalist": "{strategy}", "Deals": "{games:,}"})


def _ranking(results: StudyResults) -> Blocks:
    if (table := results.tables.get("ranking")) is None:
        return
    alike = table.groupby("plays_as", sort=False, as_index=False)
    groups = alike.agg(rank=("rank", "first"), value=("value", "first"), orders=("rank", "size"))
    total = table["all_orders"][0] if "all_orders" in table else None
    yield Heading("All orders, ranked" if total == len(table) else "The orders that were played, ranked")
    if total and total > len(table):
        yield Paragraph(f"The search ended after {len(table):,} of the {total:,} orders, so a better one may remain.")
    yield Paragraph(
        f"A rule after a wider one never fires, so these {len(table):,} orders come down to {len(groups):,} lists, "
        "each played once on the training deals. These are the leaders; ranking.csv has the rest."
    )
    value = f"{{value:{results.facts.judged_by.pattern.replace('2', '3')}}}"
    columns = {"Rank": "{rank}", "Plays as": "{plays_as}", "Orders that do": "{orders}", "On training deals": value}
    yield table_of(groups.head(_RANKS_SHOWN), columns)


def _repeating(results: StudyResults) -> Blocks:
    facts, trials = results.facts, len(results.tables["trials"])
    again = f"{facts.tests} times, each time on new deals; this is the latest test"
    rows: list[tuple[str, object]] = [
        ("Solitaire Lab", facts.version),
        ("Game", f"{facts.game}, version {facts.game_version}"),
    ]
    rows += [(setting, value) for setting, value in facts.variant.items() if setting != "description"]
    rows += [
        (f"Searched: {key}", (", " if " " in "".join(names) else " ").join(names))
        for key, names in facts.rules.items()
        if names
    ]
    rows += [(f"Own rule {name}", f"code {fingerprint}") for name, fingerprint in facts.own_rules.items()]
    rows += [("Objective", facts.objective), ("Sampler", f"{facts.sampler}, {trials:,} trials")]
    if facts.race and facts.sampler not in ("invention", "climb"):
        rows.append(("Race", ", then ".join(f"{games:,}" for games in facts.race) + " deals"))
    rows.append(("Seed", facts.seed))
    for use, (first, count) in facts.deals.items():
        rows.append((f"{use.capitalize()} deals", f"{count:,}, from index {first}"))
    rows.append(("Tested", "once" if facts.tests == 1 else again))
    yield Heading("To repeat this run")
    yield Table(["Setting", "Value"], rows)
    if "description" in facts.variant:
        yield Code(str(facts.variant["description"]).strip())
    yield from map(Paragraph, facts.notes)
    if facts.from_file:
        limits = (facts.budget or {"trials": trials}).items()
        budget = " ".join(f"--{unit} {limit}" for unit, limit in limits if limit)
        own = " --rules my_rules.py" if facts.own_rules else ""
        yield Code(f"solitaire study {shlex.quote(facts.from_file)} {budget}{own}")


def _examples(results: StudyResults, pages: dict[str, bytes]) -> Blocks:
    if pages:
        yield Heading("Watch the best strategy play")
    for name, content in pages.items():
        page = content.decode(errors="replace")
        label = f"A game that it {Path(name).stem}"
        if deal := re.search(r"deal (\d+) of seed", page):
            yield Paragraph(f"{label}:")
            yield Code(replay_command(results, int(deal[1]), [results.facts.best]))
            yield Page("Step through it here", page)


def in_brief(results: StudyResults) -> Blocks:
    """What a notebook shows of a study: the figures, and the winner in words."""
    rates = results.tables["win_rates"]
    yield blocks.rates_table(rates, results.facts.judged_by)
    if results.facts.stake and results.facts.judged_by.currency:
        yield blocks.returns_table(rates, results.facts.stake)
    yield from _winner(results)


def files_of(results: StudyResults, examples: dict[str, bytes]) -> dict[str, bytes]:
    """`examples` are the viewer's pages for a game won and a game lost, by their files' names."""
    facts, legend = results.facts, results.facts.legend
    figures = [_returns, _win_rates] if results.facts.judged_by.currency else [_win_rates, _returns]
    if "single_moves" in results.tables:
        sections = [_head_start, _best_strategy, _precedences, _single_moves, _firing, *figures, _switched_on, _search]
    else:
        sections = [_head_start, _best_strategy, *figures, _switched_on, _search, _firing]
    sections += [_ranking, _scores]
    about = {facts.best: "The winner of this search.", "baseline": "What the winner is measured against."}
    shown = [block for section in sections for block in section(results)]
    shown += [*_examples(results, examples), *blocks.introductions(legend, about), *blocks.glossary(legend)]
    shown += _repeating(results)
    files = report_files(headline(facts.title), words.finding(results), shown, results.tables)
    files |= examples
    if legend.typed_game == DESCRIPTION_FILE:
        files[DESCRIPTION_FILE] = str(facts.variant["description"]).encode()
    for name in CRIB_SHEETS if facts.invent else ():
        rules = [row["description"] for row in results.rows("firing") if row["strategy"] == facts.best]
        definitions = legend.strategies[facts.best].definitions
        files[name] = crib_sheet_page(
            facts.description, legend.game_rules, rules, definitions, f"report{Path(name).suffix}"
        )
    return files
