"""A game on the board: what each click means, and what is then shown. `viewer.board` only draws it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from solitaire_core.engine.loops import NO_MOVE
from solitaire_core.errors import InputError, counted
from solitaire_core.games.views import Pile
from solitaire_core.lab.solving.registry import solver_for
from solitaire_core.lab.solving.solve import solve_position
from solitaire_core.lab.table.clicks import Option, options_for
from solitaire_core.lab.table.hints import FOLLOW, hints_for
from solitaire_core.lab.table.viewer import for_drawing
from solitaire_core.playing.choosing import agent_for, playing
from solitaire_core.playing.picture import Place, extent, headings, marked, visible, with_suits
from solitaire_core.playing.position import Move, Position
from solitaire_core.strategies.catalogue import TUNED, UNLIMITED
from solitaire_core.strategies.strategy import Strategy

_HINT_SAMPLES, _HINTS_SHOWN = 1000, 4
_GUESSES, _BUDGET = 20, 200_000  # The solver gets so few that a click is answered within seconds.


class Turn(NamedTuple):
    position: Position
    told: str  # It tells the user how this position came about.
    moved: list[str]
    helper: str = ""  # the strategy that played last, if any has
    # The solver's line from here. Solving again would give another, which may well begin by undoing the last move.
    to_win: Sequence[str] = ()
    why_it_stopped: str = ""


class Session:
    def __init__(self, opening: Position, strategies: Mapping[str, Strategy], title: str) -> None:
        self.game, self.drawing, self.title = opening.game, opening.game.view, title
        self.agents = {name: agent_for(self.game, strategy) for name, strategy in strategies.items()}
        self.strategy = next(name for name in (self.game.strongest, TUNED, *strategies) if name in strategies)
        if not self.drawing.suits:
            how = "Click a word's cards, in order."
        elif any(pile.kinds for pile in self.drawing.piles(opening._state)):
            how = "Click a card to move it, or the stock to deal."
        else:
            how = "Click a card to move it."
        self.turns = [Turn(opening, how, [])]
        self._offer("")

    @property
    def position(self) -> Position:
        return self.turns[-1].position

    @property
    def _is_over(self) -> bool:
        return self.position.won or not self.position.legal_moves or bool(self.turns[-1].why_it_stopped)

    def _offer(
        self, message: str, options: Mapping[str, Sequence[Move | str]] = {}, chosen: Sequence[Place] = ()
    ) -> None:
        """Each option is a button's text, with the moves that it makes."""
        self.message = message
        self.options = dict(options)
        self.chosen = list(chosen)
        self._destinations: list[Option] = []  # where a click would send the chosen card

    def _piles(self) -> list[Pile]:
        return self.drawing.piles(self.position._state)

    def _after(self, turn: Turn, move: Move) -> Turn:
        after = turn.position.play(move)
        told, moved = self.drawing.narrate(turn.position._state, move._code, after._state)
        keeps_to_the_line = turn.to_win and turn.to_win[0] == str(move)
        return Turn(after, told, moved, turn.helper, turn.to_win[1:] if keeps_to_the_line else ())

    def _make(self, moves: Sequence[Move | str], text: str = "") -> None:
        """Several moves are told by `text`. An uncovered card is turned in the same step."""
        turn, moved = self.turns[-1], []
        for move in moves:
            turn = self._after(turn, Move(turn.position, turn.position._code_of(move)))
            moved += turn.moved
        turn = turn._replace(told=text if len(moves) > 1 else turn.told, moved=moved)
        while turning := [each for each in turn.position.legal_moves if each.kind == "turn" and each.target < 0]:
            turned = self._after(turn, turning[0])
            turn = turned._replace(told=f"{turn.told}. {turned.told}", moved=turn.moved + turned.moved)
        self.turns.append(turn)
        self._offer_the_win("")

    def _click_letter(self, clicked: Place) -> None:
        """Letters are gathered in the order of the clicks, until the word is confirmed."""
        assert self.drawing.is_a_word
        chosen = (
            [each for each in self.chosen if each != clicked] if clicked in self.chosen else [*self.chosen, clicked]
        )
        letters = [self.position.hand[place] for _, place in chosen]
        word = "".join(letters)
        moves = [move for move in self.position.moves if sorted(move.card.split()) == sorted(letters)]
        if moves and self.drawing.is_a_word(word):
            self._offer("", {f"Spell {word} with {' '.join(letters)}": moves[:1]}, chosen)
        elif moves:
            self._offer(
                f"{word} is not in the word list, but its cards spell a word.", {str(moves[0]): moves[:1]}, chosen
            )
        else:
            self._offer(f"{word} spells no word yet." if chosen else "", {}, chosen)

    def _why_not(self, pile: Pile, card: str) -> str:
        if pile.kinds and pile.cards:
            return "No deal is allowed while a pile that it goes to is empty."
        if not pile.kinds:
            return f"{card} cannot move." if card else "Nothing can be done there."
        return "The stock is empty, and " + ("no pass remains." if self._is_the_last_pass else "so is the waste.")

    def _click_card(self, clicked: Place) -> None:
        name, place = clicked
        piles = self._piles()
        pile = next(pile for pile in piles if pile.name == name)
        arriving = [option for option in self._destinations if option.target == pile.target]
        options = arriving or options_for(self.position, piles, pile, place)
        choices = {option.alike: option for option in reversed(options)}
        distinct = [option for option in options if choices[option.alike] is option]
        if self.chosen == [clicked] and not arriving:
            self._offer("")
        elif len(distinct) == 1:
            self._make(distinct[0].moves, distinct[0].text)
        elif distinct:
            self._offer(
                "Which move?",
                {option.text: option.moves for option in distinct},
                self.chosen if arriving else [clicked],
            )
            self._destinations = options
        else:
            self._offer(self._why_not(pile, visible(pile).cards[place] if place >= 0 else ""))

    def _on_click(self, pile: str, place: int) -> None:
        if self.drawing.suits:
            self._click_card((pile, place))
        elif pile == "hand":
            self._click_letter((pile, place))

    def _on_hint(self) -> None:
        rated = hints_for(self.agents[self.strategy], self.position._state, _HINT_SAMPLES, 0)
        if rated.empty or rated.attrs["leads_nowhere"]:
            self._offer(rated.attrs["finding"])
            return
        rows = sorted(rated.to_dict("records"), key=lambda row: row["advice"] != FOLLOW)[:_HINTS_SHOWN]
        options = {f"{row['win_chance']:.0%}, {row['advice']}: {row['move']}": [row["move"]] for row in rows}
        note = self.agents[self.strategy].strategy.note
        heading = rated.attrs["way_on"] or f"The chance that {self.strategy} wins after each move:"
        self._offer(f"{self.strategy}: {note} {heading}" if note else heading, options)

    def _offer_the_win(self, otherwise: str) -> None:
        if line := self.turns[-1].to_win:
            self._offer(f"It can be won, in {counted(len(line), 'moves')}.", {f"To win: {line[0]}": line[:1]})
        else:
            self._offer(otherwise)

    def _on_solve(self) -> None:
        finding = ""
        if not self.turns[-1].to_win:
            solved = solve_position(self.game, self.position._state, _GUESSES, _BUDGET)
            finding = solved.attrs["finding"].splitlines()[0]
            if solved["verdict"].item() == "winnable":
                self.turns[-1] = self.turns[-1]._replace(to_win=solved["line"].item())
        self._offer_the_win(finding)

    def _on_go_on(self) -> None:
        """One undo takes all of it back."""
        agent = self.agents[self.strategy]
        turn, code = self.turns[-1], NO_MOVE
        with playing([agent.strategy]):
            while (code := agent.decide(turn.position._state, code).move) != NO_MOVE:
                turn = self._after(turn, Move(turn.position, code))
        why = agent.why_it_stopped(turn.position._state)
        self.turns.append(turn._replace(helper=self.strategy, why_it_stopped=why))
        self._offer("")

    def _on_undo(self) -> None:
        del self.turns[max(len(self.turns) - 1, 1) :]
        self._offer("")

    def _on_option(self, number: int) -> None:
        if number >= len(self.options):
            return
        text, moves = list(self.options.items())[number]
        is_the_users_word = bool(self.chosen) and not self.drawing.suits
        self._make(moves, text)
        if is_the_users_word:
            self.turns[-1] = self.turns[-1]._replace(told=text, moved=text.partition(" with ")[2].split())

    def _on_strategy(self, number: int) -> None:
        self.strategy = list(self.agents)[number]
        self._offer("")

    def _stamps(self) -> dict[str, str]:
        """For each event that is aimed at something on view, a stamp that changes when that thing does."""
        table = f"{len(self.turns)} {hash(self.position)}"
        return {"click": table, "undo": table, "option": f"{table} {hash(tuple(self.options))}"}

    def _on_aimed(self, stamp: str, event: str, *details: Any) -> None:
        """A click may have been made before the answer to the last one was drawn. It would now hit something else."""
        if stamp == self._stamps()[event]:
            self.handle(event, *details)

    def handle(self, event: str, *details: Any) -> None:
        """Each event has a method, such as `_on_undo`."""
        if self._is_over and event in ("click", "hint", "solve", "go_on"):
            return
        try:
            getattr(self, f"_on_{event}")(*details)
        except InputError as error:  # A widget has no cell to raise in.
            self._offer(str(error))
        except Exception as error:
            self._offer(f"That failed, with {error!r}. The game is as it was.")

    def _result(self, name: str, score: int) -> list[str]:
        return [name, "won" if self.game.is_won(score) else "lost", counted(score, self.game.score_name)]

    def _results(self) -> list[list[str]]:
        helper, deal = self.turns[-1].helper, self.position._deal
        assert deal is not None
        results = [self._result(f"You, and then {helper}" if helper else "You", self.position.score)]
        for name, agent in self.agents.items():
            try:
                with playing([agent.strategy]):
                    results.append(self._result(name, int(agent.scores(deal[None])[0])))
            except Exception as error:
                results.append([name, "failed", str(error).partition("\n")[0]])
        return results

    @property
    def _is_the_last_pass(self) -> bool:
        return self.game.most_passes == getattr(self.position, "pass_number", 1)

    def _status(self) -> str:
        score, limit = counted(self.position.score, self.game.score_name), self.game.most_passes
        if limit == 1:
            return score
        of_all = "" if limit == UNLIMITED else f" of {limit}"
        return f"Pass {self.position.pass_number}{of_all}; {score}"

    def _ending(self) -> str:
        turn = self.turns[-1]
        if self.position.won:
            return "The game is won."
        if turn.why_it_stopped:
            return f"{turn.helper} stopped. {turn.why_it_stopped}"
        if self.game.most_passes != 1 and self._is_the_last_pass:
            return "The game is over: the last pass has ended, and no legal move is left."
        return "The game is over: no legal move is left."

    def view(self) -> dict[str, Any]:
        turn, suits = self.turns[-1], self.drawing.suits
        piles = self._piles()
        if not suits:
            piles = [pile._replace(cards=turn.moved) if pile.name == "word" else pile for pile in piles]
        told = f"{self._ending()} On this deal:" if self._is_over else turn.told
        width, height = extent([*self.drawing.piles(self.turns[0].position._state), *piles])
        return {
            "title": self.title,
            "stamps": self._stamps(),
            "stocks": [pile.name for pile in piles if pile.kinds],
            "status": self._status(),
            "extent": [width, max(height, 4 if suits else 0)],
            "piles": list(map(for_drawing, piles)),
            "suits": suits,
            "headings": headings(piles),
            "marks": marked(self.drawing.piles(self.turns[-2:][0].position._state), piles, turn.moved, suits),
            "chosen": self.chosen,
            "message": with_suits(self.message or told, suits),
            "options": [with_suits(text, suits) for text in self.options],
            "can_undo": len(self.turns) > 1,
            "can_solve": bool(solver_for(self.game)),
            "is_over": self._is_over,
            "strategies": list(self.agents),
            "strategy": self.strategy,
            "results": self._results() if self._is_over else [],
        }
