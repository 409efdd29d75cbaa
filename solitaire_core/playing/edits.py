"""Edits to a list of rules, and playing many at once. A deal is played again only from where an edit changes it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from solitaire_core.engine.deals import Deals
from solitaire_core.engine.edits import AFFECTING, MOST_EDITS, OUTCOMES
from solitaire_core.games.game import Game, list_engine_of
from solitaire_core.playing.agents import check_own_rules
from solitaire_core.playing.batch import Batch
from solitaire_core.strategies.rules import Rule
from solitaire_core.strategies.strategy import Order

Rules = tuple[Rule, ...]
STEPWISE = 10  # following a game step by step takes about as long as this many plain games


def words_in(rule: Rule | None) -> int:
    """One for the rule, and one for each condition or measure."""
    return 1 + len(rule.clauses) + len(rule.rankings) if rule else 0


class Edit(NamedTuple):
    """It names rules and not priorities, so that it can follow another edit."""

    removed: Rule | None
    inserted: Rule | None = None
    before: Rule | None = None  # by default, at the end
    followers: Rules = ()  # These are inserted too, straight after it.

    @property
    def added_words(self) -> int:
        return words_in(self.inserted) - words_in(self.removed)

    @property
    def action(self) -> int:
        return next(rule.action for rule in (self.removed, self.inserted) if rule)

    @property
    def may_change_any_step(self) -> bool:
        """Otherwise a step changes only if the inserted rule has a move, or the removed one made it."""
        return bool(self.followers) or any(rule and rule.forbids for rule in (self.removed, self.inserted))

    def place(self, rules: Rules) -> int:
        return rules.index(self.before) if self.before else len(rules)

    def applied(self, rules: Rules) -> Rules:
        place = self.place(rules)
        inserted = [self.inserted, *self.followers] if self.inserted else []
        gone = {rule.name for rule in (self.removed, *self.followers) if rule}
        head = [rule for rule in rules[:place] if rule.name not in gone]
        tail = [rule for rule in rules[place:] if rule.name not in gone]
        return (*head, *inserted, *tail)

    def fits(self, rules: Rules) -> bool:
        if any(rule and rule not in rules for rule in (self.removed, self.before)):
            return False
        edited = self.applied(rules)
        return edited != rules and 0 < len(edited) == len(set(edited))


def working_space(game: Game) -> tuple[np.ndarray, np.ndarray]:
    return game.engine.new_states(2), game.engine.room_for_moves()


def in_groups(edits: Sequence[Edit]) -> list[Sequence[Edit]]:
    """Split the edits into the fewest groups that can each be played at once."""
    count = -(-len(edits) // MOST_EDITS)
    return [edits[start::count] for start in range(count)]


@lru_cache(maxsize=1024)
def _plan(game: Game, rules: Rules) -> np.ndarray:
    """A search races the same neighbours again and again, and a plan costs as much as a hundred games."""
    return np.array([game.plan(Order(rules))])


@dataclass
class EditedLists:
    """A task for a batch."""

    game: Game
    rules: Rules
    edits: Sequence[Edit]

    def __getstate__(self) -> dict[str, object]:
        """A plan may hold addresses, which mean nothing in another process."""
        return {name: value for name, value in vars(self).items() if name != "_prepared"}

    @cached_property
    def _prepared(self) -> tuple[list[Rules], np.ndarray, np.ndarray]:
        # The kernel asks an inserted rule alone whether it has a move. Where there is none to ask, any will do.
        filler = next((rule for rule in self.rules if not rule.forbids), self.rules[0])
        inserted = tuple(
            edit.inserted if edit.inserted and not edit.inserted.forbids else filler for edit in self.edits
        )
        lists = [*(edit.applied(self.rules) for edit in self.edits), self.rules, inserted]
        affecting = np.zeros(len(self.rules) + 1, AFFECTING)
        for number, edit in enumerate(self.edits):
            if edit.may_change_any_step:
                affecting["removing"] |= 1 << number
            elif edit.inserted:
                affecting["inserting"][edit.place(self.rules) :] |= 1 << number
            if edit.removed:
                affecting["removing"][self.rules.index(edit.removed)] |= 1 << number
        plans = [_plan(self.game, rules) for rules in lists]
        return lists, np.frombuffer(bytearray().join(plan.tobytes() for plan in plans), plans[0].dtype), affecting

    def games_changed(self, deals: np.ndarray) -> int:
        """The number of games in which an edit changes some move, summed over the edits."""
        return self(deals)[1] - len(deals)

    def __call__(self, deals: np.ndarray) -> tuple[np.ndarray, int]:
        """The outcomes by list and deal, with the unedited list first; and the number of games that this took."""
        lists, plans, affecting = self._prepared
        outcomes = np.empty((len(self.edits) + 1, len(deals)), dtype=np.int16)
        play_outs = list_engine_of(self.game).try_edits(*working_space(self.game), deals, plans, affecting, outcomes)
        for failed in np.flatnonzero(plans["failed_choice"] >= 0):
            check_own_rules(lists[failed], plans[failed])
        return np.roll(outcomes, 1, axis=0), len(deals) + play_outs


def edited_scores(batch: Batch, rules: Rules, edits: Sequence[Edit]) -> Iterator[tuple[Deals, np.ndarray, int]]:
    """Each part of the deals, its scores by list and deal with the unedited list first, and the games that it took."""
    seconds = batch.game.seconds_a_game * (STEPWISE + len(edits) / 2)
    for part, (outcomes, games) in batch.map(EditedLists(batch.game, rules, edits), seconds):
        yield part, outcomes % OUTCOMES, games


def changes_a_move(batch: Batch, rules: Rules, edit: Edit) -> bool:
    return any(games > part.count for part, _, games in edited_scores(batch, rules, [edit]))
