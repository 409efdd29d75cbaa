"""The rules and edits that a search may write."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from random import Random

from solitaire_core.experiments.editing import Edit, Rules
from solitaire_core.strategies.language import Language
from solitaire_core.strategies.rulebook import Clause, Rule, Sentence
from solitaire_core.strategies.terms import MEASURE, OF_A_CARD

MOST_INVENTED_CLAUSES = 4


@dataclass(frozen=True)
class Vocabulary:
    language: Language
    memory: bool
    ready_made: Rules  # rules that it may also try as they are

    def terms(self, is_a_measure: bool) -> list[int]:
        allowed = [(i, term) for i, term in enumerate(self.language.terms) if self.memory or not term.remembers]
        return [i for i, term in allowed if (term.about == MEASURE) == is_a_measure]

    def conditions(self, action: int) -> list[int]:
        has_a_card = self.language.kinds[action].wording_of_its_card is not None
        return [i for i in self.terms(False) if has_a_card or self.language.terms[i].about != OF_A_CARD]

    def rule(self, sentence: Sentence) -> Rule:
        return self.language.rule(sentence.sorted())

    def spelt_out(self, rules: Rules) -> Rules:
        """With any rule that shows a card at the head."""
        spelt = dict.fromkeys(self.rule(rule.sentence) if rule.sentence else rule for rule in rules)
        return tuple(sorted(spelt, key=lambda rule: not self.only_shows(rule)))

    def only_shows(self, rule: Rule) -> bool:
        """It turns a card, which can do no harm. Asking other rules first would only slow the play."""
        return not rule.clauses and self.language.kinds[rule.action].wording_of_its_card is None

    def replacing(self, rule: Rule, sentence: Sentence) -> Edit:
        return Edit(rule, self.rule(sentence), before=rule)

    def removals(self, rules: Rules) -> list[Edit]:
        """Each rule left out, and each condition or measure left out of its rule."""
        edits = [Edit(rule) for rule in rules]
        edits += [self.replacing(rule, wider) for rule in rules if rule.sentence for _, wider in rule.sentence.wider()]
        return [edit for edit in edits if edit.fits(rules)]

    def ways_to_wait(self, rules: Rules, random: Random) -> list[Edit]:
        """A rule for each state of the table, early in the list, shuffled.

        Waiting may pay only if it is kept up, as through a whole pass. No single detour shows that.
        """
        actions = [action for action, kind in enumerate(self.language.kinds) if kind.waits]
        terms = [term for term in self.terms(False) if self.language.terms[term].about != OF_A_CARD]
        edits = [
            Edit(None, self.rule(Sentence(action, (Clause(term, holds),))), random.choice(rules[: len(rules) // 3 + 2]))
            for action, term, holds in product(actions, terms, (True, False))
        ]
        return random.sample(edits, len(edits))

    def _varied(self, sentence: Sentence, random: Random) -> Sentence:
        if (measures := self.terms(True)) and random.random() < 0.3:
            return sentence._replace(ranking=Clause(random.choice(measures), random.random() < 0.6))
        term, clauses = random.choice(self.conditions(sentence.action)), list(sentence.clauses)
        if len(clauses) >= MOST_INVENTED_CLAUSES or (clauses and random.random() < 0.4):
            clauses.remove(random.choice(clauses))
        others = (clause for clause in clauses if clause.term != term)
        return sentence._replace(clauses=(*others, Clause(term, random.random() < 0.5)))

    def random_edits(self, rules: Rules, random: Random) -> Iterator[Edit]:
        """Without end. Some may not fit the list."""
        removals = self.removals(rules)
        while True:
            rule, anywhere, chance = random.choice(rules), random.choice([*rules, None]), random.random()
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
