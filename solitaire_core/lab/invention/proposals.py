"""The rules and edits that a search may write."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from random import Random

import numpy as np

from solitaire_core.engine.edits import OWN, TRIED
from solitaire_core.engine.terms import MEASURE, OF_A_CARD
from solitaire_core.playing.edits import Edit, Rules
from solitaire_core.strategies.rules import Clause, Rule, Sentence
from solitaire_core.strategies.sentences import Language

MOST_INVENTED_CLAUSES = 4


def _ranked_first_by(sentence: Sentence, ranking: Clause) -> Sentence:
    """The measure that came first now breaks the ties."""
    return sentence.ranked_by(ranking, *[other for other in sentence.rankings if other.term != ranking.term][:1])


@dataclass(frozen=True)
class Vocabulary:
    language: Language
    memory: bool
    ready_made: Rules  # The search may also try these rules as they are.

    def terms(self, is_a_measure: bool) -> list[int]:
        allowed = [(i, term) for i, term in enumerate(self.language.terms) if self.memory or not term.remembers]
        return [i for i, term in allowed if (term.about == MEASURE) == is_a_measure]

    def has_a_card(self, action: int) -> bool:
        return self.language.kinds[action].wording_of_its_card is not None

    def conditions(self, action: int) -> list[int]:
        return [i for i in self.terms(False) if self.has_a_card(action) or self.language.terms[i].about != OF_A_CARD]

    def measures(self, action: int) -> list[int]:
        is_a_choice = self.has_a_card(action) and not self.language.kinds[action].has_one_card
        return self.terms(True) if is_a_choice else []

    def rule(self, sentence: Sentence) -> Rule:
        return self.language.rule(sentence.sorted())

    def spelt_out(self, rules: Rules) -> Rules:
        """The rules as sentences, with any that only turns a card moved to the head of the list."""
        spelt = dict.fromkeys(self.rule(rule.sentence) if rule.sentence else rule for rule in rules)
        return tuple(sorted(spelt, key=lambda rule: not self.only_shows(rule)))

    def only_shows(self, rule: Rule) -> bool:
        """Whether a rule only turns a card, which can do no harm. Asking others first would only slow the play."""
        return not (rule.clauses or self.has_a_card(rule.action) or self.language.kinds[rule.action].waits)

    def replacing(self, rule: Rule, sentence: Sentence) -> Edit:
        return Edit(rule, self.rule(sentence), before=rule)

    def removals(self, rules: Rules) -> list[Edit]:
        """Each rule left out, and each condition or measure left out of its rule."""
        edits = [Edit(rule) for rule in rules]
        edits += [self.replacing(rule, wider) for rule in rules if rule.sentence for _, wider in rule.sentence.wider()]
        return [edit for edit in edits if edit.fits(rules)]

    def ways_to_wait(self, rules: Rules, random: Random) -> list[Edit]:
        """A rule for each state of the table, early in the list, shuffled.

        Waiting may pay only if it is kept up, as through a whole pass. No single alternative shows that.
        """
        actions = [action for action, kind in enumerate(self.language.kinds) if kind.waits]
        terms = [term for term in self.terms(False) if self.language.terms[term].about != OF_A_CARD]
        edits = [
            Edit(None, self.rule(Sentence(action, (Clause(term, holds),))), random.choice(rules[: len(rules) // 3 + 2]))
            for action, term, holds in product(actions, terms, (True, False))
        ]
        return random.sample(edits, len(edits))

    def _varied(self, sentence: Sentence, random: Random) -> Sentence:
        if (measures := self.measures(sentence.action)) and not sentence.forbids and random.random() < 0.3:
            return _ranked_first_by(sentence, Clause(random.choice(measures), random.random() < 0.6))
        term = random.choice(self.conditions(sentence.action))
        clauses = list(sentence.clauses)
        if len(clauses) >= MOST_INVENTED_CLAUSES or (clauses and random.random() < 0.4):
            clauses.remove(random.choice(clauses))
        others = (clause for clause in clauses if clause.term != term)
        return sentence._replace(clauses=(*others, Clause(term, random.random() < 0.5)))

    def random_edits(self, rules: Rules, random: Random) -> Iterator[Edit]:
        """Yield random edits without end. Some may not fit the list."""
        removals = self.removals(rules)
        while True:
            rule = random.choice(rules)
            anywhere = random.choice([*rules, None])
            chance = random.random()
            if chance < 0.35:
                yield Edit(rule, rule, anywhere)
            elif chance < 0.65 and removals:
                yield random.choice(removals)
            elif chance < 0.7:
                plain = self.rule(Sentence(random.randrange(len(self.language.kinds))))
                yield Edit(None, random.choice([plain, *self.ready_made]), anywhere)
            elif rule.sentence and chance < 0.9:
                yield self.replacing(rule, self._varied(rule.sentence, random))
            elif rule.sentence:
                yield Edit(None, self.rule(self._varied(rule.sentence, random)), anywhere)


def borrowed(rules: Rules, others: Iterable[Rules], random: Random) -> list[Edit]:
    """The rules of other lists, shuffled. Each goes before the next one that its list shares with this."""
    edits = [
        Edit(None, rule, next((later for later in other[place:] if later in rules), None))
        for other in others
        for place, rule in enumerate(other)
        if rule not in rules
    ]
    return random.sample(edits, len(edits))


Lead = tuple[float, Edit]  # An edit with its gain, in standard errors.

_FEWEST_ALTERNATIVES = 10
# Each group is taken to hold this many more alternatives without gain, so that a tiny group does not lead by luck.
_CAUTION = 20
_PLACES_TRIED = 12  # A new rule for each kind of move is sought at this many places in the list.
_RANKINGS_TRIED = 2  # So many measures are proposed for each place in a rule.
# In standard errors, a further condition must add the first to a rule's lead, and a proposal needs the second.
_CLAUSE_MUST_ADD, _LEAD_NEEDED = 0.5, 1.5


def _leads(facts: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """The gain, in standard errors, of the alternatives in which each condition fails (row 0) and holds (row 1)."""
    weights = np.stack([gains, gains**2])
    holding = np.einsum("wd,dc->wc", weights, facts)
    sums, squares = np.stack([weights.sum(axis=1, keepdims=True) - holding, holding], axis=1)
    return sums / np.sqrt(squares + _CAUTION * weights[1].mean())


def _best_clause(facts: np.ndarray, gains: np.ndarray, terms: list[int]) -> tuple[float, Clause]:
    leads = _leads(facts[:, terms], gains)
    positive, place = np.unravel_index(leads.argmax(), leads.shape)
    return float(leads.max()), Clause(terms[place], bool(positive))


def _grow(alternatives: np.ndarray, terms: list[int], random: Random) -> tuple[float, tuple[Clause, ...]]:
    """Add the best clause while that helps. Each time some conditions sit out, so that proposals differ."""
    facts, gains, lead = alternatives["facts"][:, TRIED], alternatives["gain"].astype(float), -np.inf
    clauses: dict[int, Clause] = {}
    while len(clauses) < MOST_INVENTED_CLAUSES - 1 and len(gains):
        unused = [term for term in terms if term not in clauses]
        better, clause = _best_clause(facts, gains, random.sample(unused, 3 * len(unused) // 4))
        if better < lead + _CLAUSE_MUST_ADD:
            break
        lead, clauses[clause.term], meeting = better, clause, facts[:, clause.term] == clause.positive
        facts, gains = facts[meeting], gains[meeting]
    return lead, tuple(clauses.values())


def _new_rules(rules: Rules, alternatives: np.ndarray, vocabulary: Vocabulary, random: Random) -> Iterator[Lead]:
    for action in range(len(vocabulary.language.kinds)):
        of_its_kind = alternatives[alternatives["action"] == action]
        for _ in range(_PLACES_TRIED if len(of_its_kind) >= _FEWEST_ALTERNATIVES else 0):
            place = int(random.choice(of_its_kind["priority"].tolist()))
            lead, clauses = _grow(of_its_kind[of_its_kind["priority"] >= place], vocabulary.conditions(action), random)
            # Among several cards, a new rule chooses as the list's own next rule for them does.
            rankings = next((rule.rankings for rule in rules[place:] if rule.action == action), ())
            sentence = Sentence(action, clauses).ranked_by(*rankings)
            yield lead, Edit(None, vocabulary.rule(sentence), (*rules, None)[place])


def _narrower_rules(rules: Rules, alternatives: np.ndarray, vocabulary: Vocabulary) -> Iterator[Lead]:
    """Where would the list do better if a rule held back?"""
    for priority, rule in enumerate(rules):
        passed_over = alternatives[alternatives["is_next_choice"] & (alternatives["priority"] == priority)]
        if rule.sentence and len(rule.clauses) < MOST_INVENTED_CLAUSES and len(passed_over) >= _FEWEST_ALTERNATIVES:
            terms = [term for term in vocabulary.conditions(rule.action) if term not in dict(rule.clauses)]
            facts, gains = passed_over["facts"][:, OWN], passed_over["gain"].astype(float)
            for _ in range(2):
                lead, (term, holds) = _best_clause(facts, gains, terms)
                terms.remove(term)
                narrower = rule.sentence._replace(clauses=(*rule.clauses, Clause(term, not holds)))
                yield lead, vocabulary.replacing(rule, narrower)


def _best_rankings(rivals: np.ndarray, measures: list[int]) -> Iterator[tuple[float, Clause]]:
    """The measures by which the moves that would have gained are most clearly preferred to the list's own."""
    if len(rivals) >= _FEWEST_ALTERNATIVES:
        theirs, own = rivals["facts"][:, TRIED, measures], rivals["facts"][:, OWN, measures]
        leads = _leads(np.hstack([theirs < own, theirs > own]), rivals["gain"].astype(float))[1]
        for best in np.argsort(-leads)[:_RANKINGS_TRIED].tolist():
            yield float(leads[best]), Clause(measures[best % len(measures)], best >= len(measures))


def _better_rankings(rules: Rules, alternatives: np.ndarray, vocabulary: Vocabulary) -> Iterator[Lead]:
    """Where a rule had several cards, which measure would have picked a better one?"""
    for priority, rule in enumerate(rules):
        if not (rule.sentence and (measures := vocabulary.measures(rule.action))):
            continue
        rivals = alternatives[(alternatives["priority"] == priority) & (alternatives["action"] == rule.action)]
        for term, holds in rule.clauses:
            rivals = rivals[rivals["facts"][:, TRIED, term] == holds]
        for lead, ranking in _best_rankings(rivals, measures):
            yield lead, vocabulary.replacing(rule, _ranked_first_by(rule.sentence, ranking))
        if first := rule.sentence.ranking:
            tied = rivals[rivals["facts"][:, TRIED, first.term] == rivals["facts"][:, OWN, first.term]]
            for lead, ranking in _best_rankings(tied, measures):
                yield lead, vocabulary.replacing(rule, rule.sentence.ranked_by(first, ranking))


def proposals(rules: Rules, alternatives: np.ndarray, vocabulary: Vocabulary, random: Random) -> list[Edit]:
    """The edits that these alternatives suggest, the most promising first."""
    leads = [*_new_rules(rules, alternatives, vocabulary, random), *_narrower_rules(rules, alternatives, vocabulary)]
    leads += _better_rankings(rules, alternatives, vocabulary)
    leads.sort(key=lambda lead: -lead[0])
    best_placed: dict[Rule | None, Edit] = {}
    for lead, edit in leads:
        if lead > _LEAD_NEEDED and edit.fits(rules):
            best_placed.setdefault(edit.inserted, edit)
    return list(best_placed.values())
