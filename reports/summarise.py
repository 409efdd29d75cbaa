"""Write reports/README.md from stored results. With --play, first play each variant's lists on common deals."""

import sys
from pathlib import Path

import pandas as pd

import solitaire_core as sc
from solitaire_core.errors import headline
from solitaire_core.lab.solving.registry import solver_for
from solitaire_core.report import words
from solitaire_core.report.blocks import Blocks, Bullets, Code, Heading, Link, Paragraph, Table
from solitaire_core.report.page import render
from solitaire_core.report.results import Row, load_results

HERE = Path(__file__).parent
GAMES = [
    *(sc.Klondike(draw, passes) for draw, passes in [(3, 3), (1, 1), (1, 3), (3, "unlimited"), (1, "unlimited")]),
    sc.AcesUp(),
    sc.Quiddler(),
    sc.Quiddler(official=True),
]
SEED = 2701  # No search or training used it.
DEALS = {"klondike": 2_000_000, "aces-up": 4_000_000, "quiddler": 300_000}
SOLVING = (
    "solitaire solve klondike --draw {draw} --passes {passes} --games 1000 --seed 2401 --budget 2000000 "
    "--out reports/klondike-{draw}-{passes}-solved.csv"
)
# These are the exceptions in .gitignore too.
WITH_PAGES = [
    "klondike-3-unlimited-invent",
    "klondike-3-unlimited-learned",
    "klondike-3-3-vegas-invent",
    "aces-up-invent",
    "quiddler-from-points",
    "quiddler-official",
    "ten-tips",
]
PUBLISHED = {
    "aces-up-described": "23.688%, from matssson/aces-up",
    "black-hole": "86.944%",
    "canfield": "71.245%, where any card or run may fill a space. Ours lets only the waste fill one.",
    "easthaven": "82.844%",
    "freecell": "99.9989%",
    "golf": "45.109%",
    "spider-4": "97% or more. Solvitaire may deal onto a space, and keep a finished suit.",
}
NAMES = [
    "The first row of each table is the source's own strategy, or in Quiddler the one that spends the most points.",
    "best_of_18 and best_of_7 are the best orders found of the source's rules, and longest spends the most cards.",
    "short has at most 12 rules and no memory. tuned is the best found for winning, and vegas for the return.",
    "learned searches with a trained network. Look-ahead samples the unseen cards. No player sees a hidden card.",
]


def cited(study: str) -> Link | str:
    """Only a few reports are kept with their figures. The lists to learn keep their crib sheets."""
    if study.endswith("-short"):
        return Link(study, f"{study}/crib-sheet.md")
    return Link(study, f"{study}/README.md") if study in WITH_PAGES else study


def comparison_name(game: sc.Game) -> str:
    """The report in which all of a variant's lists play the same deals."""
    return game.winners["tuned"].stem.removesuffix("-invent").removesuffix("-from-points") + "-lists"


def own_lists(game: sc.Game) -> dict[str, str]:
    """The strategies that were made for this very variant, each with its study. The source's comes first."""
    winners = {name: path.stem for name, path in game.winners.items() if not game.strategy(name).note}
    return dict.fromkeys(game.named, "") | winners


def play_the_lists() -> None:
    for game in GAMES:
        runs = sc.simulate(game, {name: name for name in own_lists(game)}, DEALS[game.name], seed=SEED, rows=False)
        sc.write_report(runs, HERE / comparison_name(game))


def in_dollars(gain: Row) -> str:
    return "{vegas_difference:+.2f} ({vegas_low:+.2f} to {vegas_high:+.2f})".format(**gain)


def lists(game: sc.Game) -> Blocks:
    results = load_results(HERE / comparison_name(game))
    rates, studies = results.rows("win_rates"), own_lists(game)
    header = ["Strategy", "Win rate", f"Gain on {game.source_strategy}"]
    rows = []
    for rate, gain in zip(rates, [None, *results.rows("win_rate_gains")], strict=True):
        row = [rate["strategy"], words.rate(rate), words.difference(gain) if gain else ""]
        if game.is_played_for_money:
            row += [words.dollars(rate, game.stake), in_dollars(gain) if gain else ""]
        rows.append([*row, cited(studies[rate["strategy"]])])
    if game.is_played_for_money:
        header += ["Vegas return", "Gain in dollars"]
    yield Paragraph(f"All on the same {rates[0]['games']:,} deals:")
    yield Table([*header, "Found by"], rows)


def slow_players(game: sc.Game) -> Blocks:
    """Each played fewer deals, so each is set against a list on those deals alone."""
    tuned = game.winners["tuned"].stem
    results = load_results(HERE / tuned)
    played = [("tuned + look-ahead", results.rows("lookahead")[-1], results.rows("lookahead_gains")[-1], tuned)]
    if game.can_learn:
        study = f"{game.learned_file.stem}-learned"
        results = load_results(HERE / study)
        names = ["learned", "learned + look-ahead"]
        played += zip(names, results.rows("win_rates")[1:], results.rows("win_rate_gains"), [study] * 2, strict=True)
    rows = [
        [name, words.rate(rate), words.difference(gain), f"{rate['games']:,}", cited(study)]
        for name, rate, gain, study in played
    ]
    yield Paragraph("The slow players had other deals, so judge them by their gains on those, and not by their rates:")
    yield Table(["Strategy", "Win rate", "Gain on tuned", "Deals", "Study"], rows)


def dollars(game: sc.Game) -> Blocks:
    """The last player of a comparison with the list `vegas`, and the most that any player could get."""
    variant = f"klondike-{game.draw}-{game.passes}"
    results = load_results(HERE / f"{variant}-returns")
    best, gain = results.rows("win_rates")[-1], results.rows("mean_score_gains")[-1]
    row = [
        best["strategy"],
        words.dollars(best, game.stake),
        in_dollars(gain),
        f"{best['games']:,}",
        f"{variant}-returns",
    ]
    yield Table(["The best for dollars", "Vegas return", "Gain on vegas", "Deals", "Study"], [row])
    (share,) = sc.winnable_share(pd.read_csv(HERE / f"{variant}-solved.csv")).to_dict("records")
    yield Paragraph(f"With all cards known, the best lines of {share['games']:,} other deals return:")
    yield Code(f"{words.best_score_range(share, game.stake)}\n{SOLVING.format(**game.variant)}")


def section(game: sc.Game) -> Blocks:
    yield Heading(headline(str(game)))
    yield from lists(game)
    yield from slow_players(game)
    remarks = [f"The source reports {each.win_rate:.1%} ({each.source})." for each in game.published()]
    if solver_for(game):
        (share,) = load_results(HERE / game.winners["tuned"].stem).rows("ceiling")
        remarks.append(f"With all cards known, {words.share_range(share)} of {share['games']:,} deals can be won.")
    if remarks:
        yield Paragraph(" ".join(remarks))
    if game.is_played_for_money:
        yield from dollars(game)


def described_games() -> Blocks:
    def of(row: Row) -> str:
        return f"{words.rate(row)} of {row['games']:,}"

    rows = []
    for name, ladder in pd.read_csv(HERE / "ladders.csv").groupby("game"):
        greedy, tuned, best, ceiling = ladder.to_dict("records")
        gain = words.difference({"difference": best["gain"], "ci_low": best["gain_low"], "ci_high": best["gain_high"]})
        player = f"{best['player']}: {of(best)}, at {best['milliseconds']:,.0f} ms a game"
        share = f"{words.share_range(ceiling)} of {ceiling['games']:,}, at {ceiling['player']}"
        rows.append([name, words.rate(greedy), words.rate(tuned), player, gain, share, PUBLISHED.get(name, "")])
    yield Heading("Described games")
    yield Paragraph(
        f"The two lists played {tuned['games']:,} deals, and the others the first of those. tuned is from the study "
        "NAME-invent, or yukon-reorder, and the planner's weights from NAME-planner; spider-4 has those of spider-2. "
        "The times are processor time on one core of a virtual AMD EPYC, whose other core was busy. "
        '"python reports/ladders.py NAME" measures a row. The published ceilings are from Blake and Gent, The '
        "Winnability of Klondike Solitaire and Many Other Patience Games (JAIR 85, 2026)."
    )
    header = ["Game", "greedy", "tuned", "The best player", "Its gain on tuned", "Winnable with all cards known"]
    yield Table([*header, "Published"], rows)


def page() -> str:
    method = Paragraph(
        'A Vegas game costs $52. "solitaire study NAME" repeats a study, and "solitaire report NAME" writes its full '
        'report from the stored results. "python reports/summarise.py" writes this page, and with --play it first '
        "plays each variant's lists again."
    )
    blocks = [Bullets(NAMES), method, *(block for game in GAMES for block in section(game)), *described_games()]
    finding = "Each named strategy, on deals that no search or training saw. Brackets hold 95% intervals."
    return render("report.md", "Results", finding, blocks)


if __name__ == "__main__":
    if "--play" in sys.argv:
        play_the_lists()
    (HERE / "README.md").write_text(page(), encoding="utf-8")
