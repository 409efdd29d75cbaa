"""Which sections a study's report has, and in what order."""

from solitaire_core.errors import InputError, listed, one_of
from solitaire_core.report.blocks import Blocks
from solitaire_core.report.results import Results
from solitaire_core.study.sections import deals, invention, limits, outcome, rules, search
from solitaire_core.study.sections.base import OptionalSection
from solitaire_core.study.spec import Spec

OF_THE_TEST = (outcome.WinRates(), outcome.BestStrategy())  # measured once, when a winner is chosen
OF_THE_SEARCH = (search.Progress(), search.Ranking())
_DISCOVERIES = invention.Discoveries()
_OPTIONAL: tuple[OptionalSection, ...] = (
    _DISCOVERIES,
    invention.Lengths(),
    rules.RuleWorth(),
    rules.Positions(),
    rules.CribSheet(),
    deals.Disagreements(),
    deals.Variants(),
    deals.Stranded(),
    limits.LookingAhead(),
    limits.Ceiling(),
)


def switched_on(spec: Spec) -> list[OptionalSection]:
    known = {section.name: section for section in _OPTIONAL}
    sections = [known[one_of("report section", name, known)] for name in listed(spec.sections)]
    sections += [_DISCOVERIES] * (spec.search.invent and _DISCOVERIES not in sections)
    if misfits := [section.name for section in sections if not section.fits(spec.game)]:
        raise InputError(f"{spec.game.title} has no section '{misfits[0]}'. Take it out of sections.")
    return sections


def blocks_of(results: Results, examples: Blocks) -> Blocks:
    figures = [outcome.WinRates(), outcome.Returns()]
    opening = [search.HeadStart(), *(figures if results.objective.is_a_share else figures[::-1])]
    extras = [section for section in _OPTIONAL if section.name in results.tables]
    winner = [outcome.Introductions(), outcome.BestStrategy(), *(each for each in extras if each is _DISCOVERIES)]
    usual = [*OF_THE_SEARCH, outcome.Firing(), outcome.Scores()]
    for section in (*opening, *winner, *usual, *(each for each in extras if each is not _DISCOVERIES)):
        yield from section.show(results)
    yield from examples
    for section in (outcome.Glossary(), search.Repeating()):
        yield from section.show(results)
