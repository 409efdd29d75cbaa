"""Rules as sentences, such as `deck_down if receives_run and not last_pass`: reading, writing and explaining them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from solitaire_core.engine.matching import MOST_CLAUSES, MOST_RANKINGS
from solitaire_core.engine.terms import MEASURE, OF_A_CARD, Kind, Term
from solitaire_core.errors import InputError, one_of, phrased, plain_name, shorten, unknown
from solitaire_core.strategies.rules import Clause, Rule, Sentence

NEVER = "never"
KEYWORDS = ("any", "if", "with", NEVER)
NO_OR = "A rule has no 'or'. Write two rules, one after the other."

_WORD = r"[\w-]{1,80}"
_CLAUSE = rf"(?:\s+not\b)?(?:\s+{_WORD})?"
_RANKING = rf"\s+(?:the\s+)?{_WORD}(?:\s+{_WORD})?"
_IF, _WITH = rf"\s+if\b{_CLAUSE}(?:\s+(?:and|or)\b{_CLAUSE})*", rf"\s+with{_RANKING}(?:\s+and{_RANKING})*"
# Loose enough to take in a sentence with a slip, so that the error can name the slip.
SENTENCE = rf"(?i:(?:any\s+)?{_WORD}(?:{_IF}(?:{_WITH})?|{_WITH})|any\s+{_WORD})"
PROHIBITION = rf"(?i:{NEVER}\s+(?:{SENTENCE}|{_WORD}))"


@dataclass(frozen=True, eq=False)
class Language:
    kinds: tuple[Kind, ...]  # A kind's place here is its action.
    terms: tuple[Term, ...]  # the conditions, and then any measures
    glossary: Mapping[str, str]  # what the words of rules mean, each under a pattern that finds the word

    @property
    def kind_names(self) -> list[str]:
        return [kind.name for kind in self.kinds]

    @property
    def conditions(self) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if term.about != MEASURE)

    @property
    def measures(self) -> tuple[Term, ...]:
        return tuple(term for term in self.terms if term.about == MEASURE)

    @property
    def value_types(self) -> dict[str, type]:
        return {term.name: int if term.about == MEASURE else bool for term in self.terms}

    @property
    def example(self) -> str:
        """A sentence of this game, for an error to show."""
        kind = next((kind for kind in self.kinds if kind.wording_of_its_card is not None), None)
        return f"{kind.name} if {self.conditions[0].name}" if kind else f"any {self.kinds[0].name}"

    def write(self, sentence: Sentence) -> str:
        text = self.kinds[sentence.action].name
        if sentence.clauses:
            text += " if " + " and ".join(map(self.write_clause, sentence.clauses))
        if sentence.rankings:
            text += " with " + " and ".join(map(self.write_clause, sentence.rankings))
        if sentence.forbids:
            return f"{NEVER} {text}"
        return text if " " in text else f"any {text}"

    def write_clause(self, clause: Clause) -> str:
        term = self.terms[clause.term]
        if term.about == MEASURE:
            return f"{'highest' if clause.positive else 'lowest'} {term.name}"
        return term.name if clause.positive else f"not {term.name}"

    def in_words(self, sentence: Sentence) -> str:
        kind, terms = self.kinds[sentence.action], [self.terms[clause.term] for clause in sentence.clauses]
        speaks_of_a_card = any(term.about == OF_A_CARD for term in terms)
        text = (speaks_of_a_card and kind.wording_of_its_card) or kind.wording
        if sentence.forbids:
            text = f"Whatever the other rules say, never {text[0].lower()}{text[1:]}"
        phrases = [term.in_words(clause.positive) for term, clause in zip(terms, sentence.clauses, strict=True)]
        if len(phrases) > 1:
            comma = ";" if any("," in phrase for phrase in phrases) else ","
            phrases = [f"{comma} ".join([*phrases[:-1], f"and {phrases[-1]}"])]
        text += f" if {phrases[0]}." if phrases else "."
        if preferences := [self.terms[measure].in_words(is_highest) for measure, is_highest in sentence.rankings]:
            text += f" Of several, take the one {'; in a tie, the one '.join(preferences)}."
        return text

    def rule(self, sentence: Sentence) -> Rule:
        used = [*sentence.clauses, *sentence.rankings]
        remembers = any(self.terms[clause.term].remembers for clause in used)
        name = self.write(sentence)
        description = self.in_words(sentence)
        return Rule(name, description, sentence.action, remembers=remembers, sentence=sentence)

    def definitions_for(self, descriptions: Iterable[str]) -> list[str]:
        """The definitions of the words that these rules use, and then of the words that those use."""
        text = " ".join(descriptions)
        needed: list[str] = []
        while True:
            known = " ".join([text, *needed])
            found = [meaning for pattern, meaning in self.glossary.items() if re.search(pattern, known)]
            if found == needed:
                return needed
            needed = found

    def book(self, sentences: Mapping[str, str], within: Mapping[int, tuple[int, ...]] = {}) -> tuple[Rule, ...]:
        """The numbered rules, from their sentences by name. A rule keeps its number for good."""
        return tuple(
            replace(self.rule(self.read(text)), name=name, number=number, within=within.get(number, ()))
            for number, (name, text) in enumerate(sentences.items(), 1)
        )

    def _term(self, kind: str, word: str, among: tuple[Term, ...]) -> int:
        names = [term.name for term in among]
        if plain_name(word) not in names:
            listing = phrased("sc.conditions(game) lists them.", "`solitaire rules GAME --all` lists them.")
            raise unknown(kind, word, names, listing)
        return self.terms.index(among[names.index(plain_name(word))])

    def _check_is_no_negation(self, word: str, is_negated: bool) -> None:
        """The closest name to `unsafe` is `safe`, which means the opposite."""
        names = [term.name for term in self.conditions]
        for prefix in ("not_", "not", "non_", "non", "no_", "un", "isnt_", "is_not_"):
            rest = plain_name(word).removeprefix(prefix)
            if plain_name(word) not in names and rest in names:
                meant = f"'{rest}', without 'not'" if is_negated else f"'not {rest}'"
                raise InputError(f"Unknown condition {word!r}. Did you mean {meant}?")

    def _clauses(self, kind: Kind, text: str) -> tuple[Clause, ...]:
        clauses: dict[int, Clause] = {}
        for written in re.split(r"\band\b", text):
            *negation, word = written.split() or ["not"]
            if "or" in written.split():
                raise InputError(NO_OR)
            if word == "not":
                raise InputError("A condition is missing.")
            self._check_is_no_negation(word, is_negated=bool(negation))
            term = self._term("condition", word, self.conditions)
            if term in clauses:
                raise InputError(f"It names {word} twice. Keep one of the two.")
            if self.terms[term].about == OF_A_CARD and kind.wording_of_its_card is None:
                raise InputError(f"{word} is about a card, and {kind.name} shows none beforehand.")
            clauses[term] = Clause(term, not negation)
        if len(clauses) > MOST_CLAUSES:
            raise InputError(f"A rule has at most {MOST_CLAUSES} conditions.")
        return tuple(clauses.values())

    def _rankings(self, kind: Kind, text: str) -> list[Clause]:
        if kind.wording_of_its_card is None:
            raise InputError(f"A measure chooses among cards, and {kind.name} shows none beforehand.")
        if kind.has_one_card:
            raise InputError(f"A measure chooses among cards, and {kind.name} only ever has one.")
        rankings = []
        for written in text.split(" and "):
            end, _, word = written.removeprefix("the ").partition(" ")
            if end not in ("highest", "lowest"):
                raise InputError(f"Unknown word after 'with' {end!r}. Did you mean 'highest' or 'lowest'?")
            rankings.append(Clause(self._term("measure", word, self.measures), end == "highest"))
        if len(rankings) > MOST_RANKINGS:
            raise InputError(f"A rule has at most {MOST_RANKINGS} measures.")
        if len(dict(rankings)) < len(rankings):
            raise InputError(f"It names {word} twice. Keep one of the two.")
        return rankings

    def read(self, text: str) -> Sentence:
        """Read a sentence from text that matches SENTENCE or PROHIBITION."""
        words = " ".join(text.lower().split())
        head, has_with, ranking = words.removeprefix(f"{NEVER} ").removeprefix("any ").partition(" with ")
        kind, has_if, clauses = f"{head} ".partition(" if ")
        forbids = words.startswith(f"{NEVER} ")
        try:
            action = self.kind_names.index(one_of("kind of move", kind.strip(), self.kind_names))
            sentence = Sentence(action, self._clauses(self.kinds[action], clauses) if has_if else (), forbids=forbids)
            if forbids and has_with:
                raise InputError("A prohibition chooses no card, so it takes no 'with'.")
            return sentence.ranked_by(*(self._rankings(self.kinds[action], ranking) if has_with else ()))
        except InputError as error:
            raise InputError(f"In the rule {shorten(text, 80)!r}: {error}") from None
