"""Proposing rules from detours: which conditions tell the moves that would have won from those that would have lost?

A proposal is only a lead, since its evidence chose it. It is raced on new deals.
"""

from collections.abc import Iterator
from random import Random

import numpy as np

from solitaire_core.experiments.editing import Edit, Rules
from solitaire_core.searching.invention.vocabulary import MOST_INVENTED_CLAUSES, Vocabulary
from solitaire_core.strategies.rulebook import Clause, Rule, Sentence

Lead = tuple[float, Edit]  # with its gain, in standard errors

_FEWEST_DETOURS = 10
_CAUTION = 20  # detours without gain that each group is taken to have, so that a tiny one does not lead
_PLACES_TRIED = 12  # for each kind of move
_CLAUSE_MUST_ADD = 0.5  # standard errors
_LEAD_NEEDED = 1.5


def _leads(facts: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The gain, in standard errors, of the detours in which each condition fails (row 0) and holds (row 1)."""
    weights = np.stack([gains, gains**2]).astype(float)
    holding = np.einsum("wd,dc->wc", weights, facts)
    sums, squares = np.stack([weights.sum(axis=1, keepdims=True) - holding, holding], axis=1)
    return sums / np.sqrt(squares + _CAUTION * weights[1].mean())


def _best_clause(facts: np.ndarray, gains: np.ndarray, terms: list[int]) -> tuple[float, Clause]:
    leads = _leads(facts, gains)[:, terms]
    positive, place = np.unravel_index(leads.argmax(), leads.shape)
    return float(leads.max()), Clause(terms[place], bool(positive))


def _grow(detours: np.ndarray, terms: list[int], random: Random) -> tuple[float, tuple[Clause, ...]]:
    """Add the best clause while that helps. Each time some conditions sit out, so that proposals differ."""
    facts, gains, lead = detours["facts"], detours["gain"].astype(np.int64), -np.inf
    clauses: dict[int, Clause] = {}
    while len(clauses) < MOST_INVENTED_CLAUSES - 1 and len(gains):
        unused = [term for term in terms if term not in clauses]
        better, clause = _best_clause(facts, gains, random.sample(unused, 3 * len(unused) // 4))
        if better < lead + _CLAUSE_MUST_ADD:
            break
        lead, clauses[clause.term], meeting = better, clause, facts[:, clause.term] == clause.positive
        facts, gains = facts[meeting], gains[meeting]
    return lead, tuple(clauses.values())


def _new_rules(rules: Rules, detours: np.ndarray, vocabulary: Vocabulary, random: Random) -> Iterator[Lead]:
    for action in range(len(vocabulary.language.kinds)):
        of_its_kind = detours[detours["action"] == action]
        for _ in range(_PLACES_TRIED if len(of_its_kind) >= _FEWEST_DETOURS else 0):
            place = int(random.choice(of_its_kind["position"].tolist()))
            lead, clauses = _grow(of_its_kind[of_its_kind["position"] >= place], vocabulary.conditions(action), random)
            yield lead, Edit(None, vocabulary.rule(Sentence(action, clauses)), (*rules, None)[place])


def _narrower_rules(rules: Rules, detours: np.ndarray, vocabulary: Vocabulary) -> Iterator[Lead]:
    """Where would the list do better if a rule held back?"""
    for position, rule in enumerate(rules):
        passed_over = detours[detours["is_next_choice"] & (detours["position"] == position)]
        if rule.sentence and len(rule.clauses) < MOST_INVENTED_CLAUSES and len(passed_over) >= _FEWEST_DETOURS:
            terms = [term for term in vocabulary.conditions(rule.action) if term not in dict(rule.clauses)]
            for _ in range(2):
                lead, (term, holds) = _best_clause(
                    passed_over["own_facts"], passed_over["gain"].astype(np.int64), terms
                )
                terms.remove(term)
                narrower = rule.sentence._replace(clauses=(*rule.clauses, Clause(term, not holds)))
                yield lead, vocabulary.replacing(rule, narrower)


def proposals(rules: Rules, detours: np.ndarray, vocabulary: Vocabulary, random: Random) -> list[Edit]:
    """The most promising first."""
    leads = [*_new_rules(rules, detours, vocabulary, random), *_narrower_rules(rules, detours, vocabulary)]
    leads.sort(key=lambda lead: -lead[0])
    best_placed: dict[Rule | None, Edit] = {}
    for lead, edit in leads:
        if lead > _LEAD_NEEDED and edit.fits(rules):
            best_placed.setdefault(edit.inserted, edit)
    return list(best_placed.values())
