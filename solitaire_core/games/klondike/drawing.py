"""A Klondike table as piles to draw, and its moves in words."""

from solitaire_core.engine.cards import CLUBS, DIAMONDS, HEARTS, SPADES, card_name
from solitaire_core.engine.compiling import kernel
from solitaire_core.errors import counted
from solitaire_core.games.klondike import mechanics as m
from solitaire_core.games.klondike.mechanics import Table
from solitaire_core.games.parts import FACE_DOWN, Pile

PITCH = 1.15
_target_of, _helper_in = kernel(m.target_of), kernel(m.helper_in)


def members(bits: int) -> list[int]:
    return [member for member in range(63) if int(bits) >> member & 1]


def run_of(table: Table, column: int) -> list[int]:
    """A column's face-up cards, head first."""
    run, card = [], int(table["top"][column])
    while card:
        run.append(card)
        card = int(table["under"][card])
    return run[::-1]


def column_holding(table: Table, card: int) -> int | None:
    return next((column for column in range(m.COLUMNS) if card in run_of(table, column)), None)


def _waste(table: Table) -> list[str]:
    cards = table["deck"].tolist()
    return [card_name(cards[slot]) if cards[slot] else FACE_DOWN for slot in members(table["waste"])]


def piles(table: Table) -> list[Pile]:
    waste, fan = _waste(table), int(table["draw"])
    drawn = [
        Pile("stock", [FACE_DOWN] * len(members(table["stock"])), 0, 0),
        Pile("", waste[:-fan], PITCH, 0),
        Pile("waste", waste[-fan:], PITCH, 0, dx=0.6),
    ]
    for place, suit in enumerate((CLUBS, DIAMONDS, HEARTS, SPADES), 3):
        next_up = members(table["playable"])[suit]
        drawn.append(Pile("foundation", [card_name(c) for c in range(16 * suit + 1, next_up)], place * PITCH, 0))
    for column in range(m.COLUMNS):
        hidden, x = int(table["hidden"][column]), column * PITCH
        run = [card_name(card) for card in run_of(table, column)]
        drawn.append(Pile(f"column {column + 1}", [FACE_DOWN] * hidden + run, x, 1.7, dy=0.33))
    return drawn


def _onto(table: Table, move: int) -> str:
    column = int(_target_of(table, move))
    top = int(table["top"][column])
    return f"onto {card_name(top)}" if top else f"into the space in column {column + 1}"


def narrate(before: Table, move: int, after: Table | None) -> tuple[str, list[str]]:
    action, card = m.action_in(move), move & 63
    if action == m.FLIP:
        return f"Flip the waste over for pass {before['pass_number'] + 1}", []
    if action == m.DEAL:
        dealt = [] if after is None else _waste(after)[len(_waste(before)) :]
        return " ".join(["Deal", *dealt]), dealt
    if action == m.TURN:
        turned = [] if after is None else [card_name(int(after["top"][card]))]
        return f"Turn {turned[0] if turned else 'the top card'} in column {card + 1}", turned

    name, column = card_name(card), column_holding(before, card)
    run = [card] if column is None else run_of(before, column)
    moved = [card_name(each) for each in run[run.index(card) :]]
    subject = name + (" and the cards on it" if len(moved) > 1 else "")
    source = "from the deck" if column is None else f"from column {column + 1}"
    if action in (m.DECK_UP, m.TABLE_UP):
        return f"Play {name} up {source}", moved
    if action == m.UP_THEN_DECK:
        return f"Play {name} up {source}, then {card_name(card + 1)} from the deck", [name, card_name(card + 1)]
    if action == m.SPLIT:
        return f"Move {moved[1]} onto {card_name(card ^ 32)}, and play {name} up {source}", moved
    if action == m.BRING_DOWN:
        return f"Bring {name} down {_onto(before, move)}", moved
    if action in (m.DOWN_FOR_DECK, m.DOWN_FOR_RUN):
        helper = int(_helper_in(before, move))
        text = f"Bring {card_name(helper)} down {_onto(before, move)}, and move {subject} {source} onto it"
        return text, [card_name(helper), *moved]
    return f"Move {subject} {source} {_onto(before, move)}", moved


def why_lost(table: Table) -> str:
    if table["stock"]:
        deck = "it has no rule that deals here"
    elif not table["waste"]:
        deck = "the deck is used up"
    elif table["pass_number"] == table["passes"]:
        deck = "the last pass is over"
    else:
        deck = "it has no rule that flips here" if table["moved"] else "a whole pass moved nothing"
    return f"The strategy has no move, and {deck}. Still face down: {counted(table['hidden'].sum(), 'cards')}."
