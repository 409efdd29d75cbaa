"""A description as a value, what follows from it, and its text. docs/patience.md gives the format."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import product

import numpy as np

from solitaire_core.engine.cards import ACE, KING, RANKS, STANDARD_DECK, Deck, card_name

MOST_PILES, MOST_GROUPS, MOST_KINDS = 60, 8, 8
MOST_OF_A_KIND = MOST_PILES**2  # No kind may have more moves in one position.
FLIP = "flip"
CARDS = np.array(sorted(STANDARD_DECK.code_of.values()))
RANK_TESTS = ("any", "none", "one higher", "one lower", "adjacent", "same", "lower")  # and "sum N"
SUIT_TESTS = ("any", "same", "other", "same colour", "other colour")
LIFTS = ("top", "run", "suited run", "any")
BASE = "base"
FACE_UP, FACE_DOWN = "#", "?"  # in a picture


def cards_in_picture(rows: Iterable[str]) -> list[tuple[int, int, str]]:
    """Each card's row, its place along the row, and its mark, in reading order."""
    return [(y, x, mark) for y, row in enumerate(rows) for x, mark in enumerate(row) if mark != " "]


@dataclass(frozen=True)
class Group:
    """Piles that play alike. `down` and `up` have a number for each pile."""

    name: str
    count: int
    cards: tuple[str, ...]
    down: tuple[int, ...]
    up: tuple[int, ...]
    picture: tuple[str, ...] = ()  # its rows, if its cards overlap
    is_open: bool = False

    @property
    def heights(self) -> list[int]:
        return [bool(self.cards) + down + up for down, up in zip(self.down, self.up, strict=True)]

    @property
    def size(self) -> int:
        return sum(self.heights)

    def covering(self, place: int) -> list[int]:
        """The places of the piles that lie directly on this one."""
        if not self.picture:
            return []
        cards = cards_in_picture(self.picture)
        row, along, _ = cards[place]
        return [other for other, (y, x, _) in enumerate(cards) if y == row + 1 and abs(x - along) <= 1]

    def face_down(self, place: int) -> int:
        """The cards dealt to a pile that stay face down, unless it is a stock. The last turns up if it is uncovered."""
        if self.up[place] or self.covering(place):
            return self.down[place]
        return max(self.down[place] - 1, 0)


@dataclass(frozen=True)
class MoveRule:
    """A kind of move. It is a deal if it has a `turn`, a flip if it is named so, and a pair if it has `partners`."""

    name: str
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    partners: tuple[str, ...] = ()
    rank: str = "any"
    suit: str = "any"
    wrap: bool = False
    not_on: str = ""
    space: str = "none"
    lift: str = "top"
    beside: str = ""
    forced: bool = False
    turn: int = 0
    passes: int | str = 1
    only: str = ""
    length: int = 0
    no_spaces: bool = False

    @property
    def is_ordinary(self) -> bool:
        return not self.turn and self.name != FLIP

    @property
    def origins(self) -> tuple[str, ...]:
        """The groups that it takes cards from."""
        return tuple(dict.fromkeys(self.sources + self.partners))

    @property
    def tested(self) -> tuple[str, ...]:
        """The groups against whose top cards it is tested."""
        return (self.beside,) if self.beside else self.partners or self.targets

    @property
    def tests_its_target(self) -> bool:
        return not (self.beside or self.partners)


OPTIONS = {field.name: field.default for field in fields(MoveRule)[4:]}


@dataclass(frozen=True)
class Description:
    name: str
    clear: tuple[str, ...]
    leave: int
    aces: str
    groups: tuple[Group, ...]
    moves: tuple[MoveRule, ...]
    decks: int = 1
    suits: int = 4

    @property
    def size(self) -> int:
        return 52 * self.decks

    @property
    def has_twins(self) -> bool:
        """Whether the deck has each card more than once."""
        return (self.decks, self.suits) != (1, 4)

    @cached_property
    def faces(self) -> np.ndarray:
        """The card that each code shows. With fewer suits, spades and hearts take the lanes of the missing ones."""
        lanes = {4: [0, 1, 2, 3], 2: [2, 3, 2, 3], 1: [2, 2, 2, 2]}[self.suits]
        faces = np.zeros(64, int)
        faces[CARDS] = 16 * np.take(lanes, CARDS // 16) + CARDS % 16
        return faces

    @property
    def named_cards(self) -> list[str]:
        return [card for group in self.groups for card in group.cards]

    @cached_property
    def deck(self) -> Deck:
        if not self.has_twins:
            return STANDARD_DECK
        cards = [card_name(face) for face in self.faces[CARDS]] * self.decks
        # A deal skips the first of a named card's twins. If that were shuffled too, the others would come late.
        for card in self.named_cards:
            cards.remove(card)
        code_of = {card: STANDARD_DECK.code_of[card] for card in (*cards, *self.named_cards)}
        return Deck((*self.named_cards, *cards), code_of, unshuffled=len(self.named_cards))

    @cached_property
    def kinds(self) -> tuple[MoveRule, ...]:
        """The moves in the file's order, with the flip after its deal. The forced ones come last."""
        kinds = []
        for move in sorted(self.moves, key=lambda move: move.forced):
            kinds.append(move)
            if move.passes != 1:
                kinds.append(MoveRule(FLIP, move.targets, move.sources, passes=move.passes))
        return tuple(kinds)

    @property
    def chosen_kinds(self) -> tuple[MoveRule, ...]:
        """The kinds that a player chooses among."""
        return tuple(kind for kind in self.kinds if not kind.forced)

    @property
    def ordinary_kinds(self) -> tuple[MoveRule, ...]:
        return tuple(kind for kind in self.kinds if kind.is_ordinary)

    @property
    def scoring_kinds(self) -> list[MoveRule]:
        """Those by which one card may score on another."""
        return [kind for kind in self.ordinary_kinds if self.can_score(kind) and not kind.partners]

    @property
    def building_kinds(self) -> list[MoveRule]:
        return [kind for kind in self.ordinary_kinds if self.columns & set(kind.targets) and kind.tests_its_target]

    @property
    def gathering_kinds(self) -> list[MoveRule]:
        """Those that take only a run of one suit and of a set length, as a whole suit leaves in Spider."""
        return [kind for kind in self.kinds if kind.length > 1 and kind.lift == "suited run"]

    @property
    def has_hidden_cards(self) -> bool:
        return any(any(group.down) for group in self.groups if group.name not in self.stocks)

    @property
    def stocks(self) -> set[str]:
        return {move.sources[0] for move in self.moves if move.turn}

    @property
    def wastes(self) -> set[str]:
        """The groups of one pile that a deal turns its cards onto."""
        return {move.targets[0] for move in self.moves if move.turn and len(self.piles_in(move.targets)) == 1}

    @property
    def columns(self) -> set[str]:
        """The groups that hold cards in play, other than a stock or its waste."""
        return set(self.clear) - self.stocks - self.wastes

    @property
    def pictures(self) -> list[str]:
        return [group.name for group in self.groups if group.picture]

    @property
    def cells(self) -> list[str]:
        """The groups whose piles take a card only when they are empty, and give it back."""
        cells = []
        for group in self.groups:
            arriving = [kind for kind in self.kinds if group.name in kind.targets]
            takes_one = all(kind.rank == "none" and kind.lift == "top" for kind in arriving)
            gives = any(group.name in kind.origins for kind in self.kinds)
            if arriving and takes_one and gives and max(group.heights) <= 1:
                cells.append(group.name)
        return cells

    @property
    def groups_that_matter(self) -> set[str]:
        """Those that give cards, or whose top cards some move tests."""
        testing = [kind for kind in self.kinds if (kind.rank, kind.suit, kind.not_on) != ("any", "any", "")]
        giving = {name for kind in self.kinds for name in kind.origins}
        return giving.union(*(kind.tested for kind in testing))

    @property
    def passes(self) -> int | str:
        return next((move.passes for move in self.moves if move.passes != 1), 1)

    @cached_property
    def piles(self) -> tuple[tuple[Group, int], ...]:
        """Each pile as its group and its place there. A pile's number is its place in this."""
        return tuple((group, place) for group in self.groups for place in range(group.count))

    def group(self, name: str) -> Group:
        return next(group for group in self.groups if group.name == name)

    def piles_in(self, groups: Iterable[str]) -> list[int]:
        names = set(groups)
        return [pile for pile, (group, _) in enumerate(self.piles) if group.name in names]

    def covering(self, pile: int) -> list[int]:
        """The piles of a picture that lie directly on this one."""
        group, place = self.piles[pile]
        return [pile - place + other for other in group.covering(place)]

    def reachable(self, group: str, kinds: Iterable[MoveRule]) -> set[str]:
        """The groups that a card in this one could come to by these kinds of move, and the group itself."""
        reached, kinds = {group}, list(kinds)
        for _ in self.groups:
            reached |= {target for kind in kinds if reached & set(kind.origins) for target in kind.targets}
        return reached

    def is_one_way(self, source: str, target: str) -> bool:
        """Whether no ordinary moves could bring a card back."""
        return source not in self.reachable(target, self.ordinary_kinds)

    @property
    def can_be_undone(self) -> bool:
        """Whether a card might leave a place, and some move put it back there."""
        pairs = {pair for kind in self.ordinary_kinds for pair in product(kind.sources, kind.targets)}
        for (source, target), back in product(pairs, self.ordinary_kinds):
            # A card with nothing under it never moves to an empty pile of its own group.
            has_a_place = back.rank != "none" or back.beside or (back.space != "none" and source != target)
            if source in back.targets and has_a_place and not self.is_one_way(source, target):
                return True
        return False

    def builds_foundations(self, kind: MoveRule) -> bool:
        """Whether its target has a pile for each suit, which only rises from the Ace, and gives back only top cards."""
        group = self.group(kind.targets[0])
        plain = MoveRule("", (), (group.name,), rank="one higher", suit="same", space="A")
        arriving = [other for other in self.kinds if group.name in other.targets]
        is_plain = all(replace(other, name="", sources=(), forced=False) == plain for other in arriving)
        gives_only_tops = all(other.lift == "top" for other in self.kinds if group.name in other.sources)
        has_room = group.count >= 4 * self.decks and not group.size
        return is_plain and gives_only_tops and has_room and self.aces == "low" and group.name not in self.clear

    def of_rank(self, rank: str) -> np.ndarray:
        """Whether each code is a card of a rank. With no rank given, every card is."""
        return self.faces % 16 == RANKS.index(rank) + 1 if rank else self.faces > 0

    def fits(self, kind: MoveRule) -> np.ndarray:
        """Whether each card (a column) passes the move's tests against each (a row), by their codes."""
        ranks = self.faces % 16
        suits = self.faces // 16
        heights = np.where((ranks == ACE) & (self.aces == "high"), KING + 1, ranks)
        rise = heights - heights[:, None]
        higher = (rise == 1) | (kind.wrap & (rise == -12))
        lower = (rise == -1) | (kind.wrap & (rise == 12))
        by_rank = {"one higher": higher, "one lower": lower, "adjacent": higher | lower, "same": rise == 0}
        by_rank |= {"lower": rise < 0, "any": rise < 13, "none": rise > 13}
        if kind.rank.startswith("sum"):
            by_rank[kind.rank] = ranks + ranks[:, None] == int(kind.rank.split()[1])
        same_suit = suits == suits[:, None]
        same_colour = suits % 2 == suits[:, None] % 2
        by_suit = {"same": same_suit, "other": ~same_suit, "same colour": same_colour, "other colour": ~same_colour}
        is_a_card = self.of_rank("")
        is_open = is_a_card & ~self.of_rank(kind.not_on) if kind.not_on else is_a_card
        fits = by_rank[kind.rank] & by_suit.get(kind.suit, True) & is_open[:, None] & is_a_card
        return fits if self.has_twins else fits & ~np.eye(64, dtype=bool)

    def for_a_space(self, kind: MoveRule) -> np.ndarray:
        """Whether each card may go to an empty pile. The base rank might be any."""
        if kind.space == "none" or not kind.tests_its_target:
            return np.zeros(64, bool)
        return self.of_rank("" if kind.space in ("any", BASE) else kind.space)

    def scores(self, source: str, target: str) -> bool:
        return source in self.clear and target not in self.clear

    def can_score(self, kind: MoveRule) -> bool:
        return any(self.scores(*pair) for pair in product(kind.origins, kind.targets))

    @cached_property
    def text(self) -> str:
        """TOML that is the same however the description was typed. A key at its default is left out."""
        usual = {"decks": 1, "suits": 4, "clear": (), "leave": 0, "aces": "low"}
        lines = [_setting("name", self.name)]
        lines += [_setting(key, getattr(self, key)) for key in usual if getattr(self, key) != usual[key]]
        lines += ["", "[piles]", *map(_group_text, self.groups), "", "[moves]", *map(_move_text, self.moves)]
        return "\n".join(lines) + "\n"


def _setting(key: str, value: object) -> str:
    return f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _key(name: str) -> str:
    return name if name.isascii() else json.dumps(name, ensure_ascii=False)


def _inline_table(name: str, settings: Mapping[str, object]) -> str:
    inside = ", ".join(_setting(*setting) for setting in settings.items())
    return f"{_key(name)} = {{ {inside} }}" if inside else f"{_key(name)} = {{}}"


def _group_text(group: Group) -> str:
    if group.picture:
        return "\n".join([f'{_key(group.name)}.picture = """', *group.picture, '"""'])
    settings: dict[str, object] = {"count": group.count} if group.count > 1 else {}
    settings |= {"cards": group.cards} if group.cards else {}
    for key, counts in (("down", group.down), ("up", group.up)):
        if any(counts):
            settings[key] = counts[0] if len(set(counts)) == 1 else counts
    settings |= {"open": True} if group.is_open else {}
    return _inline_table(group.name, settings)


def _move_text(move: MoveRule) -> str:
    ends = {"from": move.sources, "with": move.partners, "to": move.targets}
    settings = {key: groups[0] if len(groups) == 1 else groups for key, groups in ends.items() if groups}
    settings |= {key: getattr(move, key) for key, usual in OPTIONS.items() if getattr(move, key) != usual}
    return _inline_table(move.name, settings)
