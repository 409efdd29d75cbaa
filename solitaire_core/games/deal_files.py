"""Deals that users bring, and deals written for other tools."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from solitaire_core.engine.cards import Deck
from solitaire_core.engine.deals import Deals, GivenDeals, SeededDeals
from solitaire_core.errors import InputError, counted, one_of, shorten
from solitaire_core.files import reading
from solitaire_core.games.base import Game, takes_a_game
from solitaire_core.games.deal_text import find_deals

LIMIT_MB, MOST_DEALS = 1024, 5_000_000
DealsLike = reading.FilePath | Sequence[str] | Sequence[Sequence[str]]


def _listed(cards: Iterable[str]) -> str:
    return shorten(" ".join(cards), 160)


def _fault(deck: Deck, cards: list[str]) -> str:
    if strangers := [card for card in cards if card not in deck.code_of]:
        return f"no such card: {_listed(strangers)}. Cards are written like {deck.cards[0]} and {deck.cards[-1]}"
    extra, missing = Counter(cards) - Counter(deck.cards), Counter(deck.cards) - Counter(cards)
    faults = [f"{counted(len(cards), 'cards')}, not {deck.dealt}"] if len(cards) != deck.dealt else []
    faults += [f"given twice or too often: {_listed(extra)}"] if extra else []
    faults += [f"missing: {_listed(missing.elements())}"] if missing and not deck.left_out else []
    what = f"the {deck.dealt} cards dealt from the {len(deck.cards)}" if deck.left_out else "the whole deck"
    return "; ".join(faults) + f". A deal is {what}, face-down cards too"


def _is_a_deal(deck: Deck, whole: list[str], cards: list[str]) -> bool:
    """`whole` is the deck, sorted."""
    if deck.left_out:
        return len(cards) == deck.dealt and Counter(cards) <= Counter(whole)
    return sorted(cards) == whole


def _parse(game: Game, text: str, source: str) -> GivenDeals:
    deck, whole, codes = game.deck, sorted(game.deck.cards), bytearray()
    try:
        for count, (line, cards) in enumerate(find_deals(game, text), 1):
            if not _is_a_deal(deck, whole, cards):
                raise InputError(f"line {line}: {_fault(deck, cards)}.")
            if count > MOST_DEALS:
                raise InputError(f"line {line}: over {MOST_DEALS:,} deals, which is the limit. Split the file.")
            codes += bytes(map(deck.code_of.__getitem__, cards))
    except InputError as error:
        raise InputError(f"{source}, {error}") from None
    if not codes:
        raise InputError(f"{source} holds no deal. Write one a line, cards in dealing order.")
    return GivenDeals(np.frombuffer(codes, dtype=np.int8).reshape(-1, deck.dealt))


def _is_path(given: object) -> bool:
    if not isinstance(given, str):
        return hasattr(given, "__fspath__")
    has_a_suffix = re.fullmatch(r".{1,4000}\.\w{1,5}|[^\s,;]{1,60}", given.strip())
    return reading.is_file(given) or bool(has_a_suffix and not given.strip().isdigit())


def _is_a_list(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str)


def given_deals(game: Game, given: DealsLike) -> GivenDeals:
    given = given.to_csv(index=False) if hasattr(given, "to_csv") else given
    if _is_path(given):
        path = Path(given)  # type: ignore[arg-type]
        return _parse(game, reading.read_text(path, LIMIT_MB), str(path))
    if not isinstance(given, Iterable):
        raise InputError(f"Deals are a file, text or lists of card names, not {given!r}. For a count, use games=.")
    if not isinstance(given, str):
        given = "\n".join(" ".join(map(str, item)) if _is_a_list(item) else str(item) for item in given)
    return _parse(game, reading.tidy(given), "The deal")


def choose_deals(
    game: Game, games: int | None, seed: int, first: int, given: DealsLike | None, default_games: int
) -> Deals:
    if given is None:
        return SeededDeals(default_games if games is None else games, seed, first)
    if games is not None or first:
        raise InputError("Give your own deals or a number of seeded games, not both.")
    return given_deals(game, given)


def one_deal(game: Game, deal: int | DealsLike, seed: int) -> Deals:
    """A seed's deal by its index, or the only deal in a file or text."""
    if isinstance(deal, int | float | np.number):
        return SeededDeals(1, seed, deal)
    deals = given_deals(game, deal)
    if deals.count > 1:
        raise InputError(f"There are {deals.count:,} deals here. Pick one: sc.read_deals(game, file)[index].")
    return deals


@takes_a_game
def read_deals(game: Game, source: DealsLike) -> list[list[str]]:
    """The deals in a file or text, in any known form, as lists of card names in dealing order."""
    return [game.deck.decode(deal) for deal in given_deals(game, source).codes.tolist()]


def deal_texts(game: Game, deals: Deals, form: str) -> Iterator[str]:
    writers = {"plain": " ".join} | {name: known.write for name, known in game.parts.deal_forms.items()}
    write = writers[one_of("deal form", form, writers)]
    for start in range(0, deals.count, 10_000):
        for deal in deals.part(start, start + 10_000).cards(game.deck).tolist():
            yield write(game.deck.decode(deal)) + "\n"


@takes_a_game
def format_deal(game: Game, deal: int | DealsLike = 0, *, seed: int = 0, form: str = "plain") -> str:
    """One deal as text: "plain", or one of the game's forms in docs/files.md."""
    return next(deal_texts(game, one_deal(game, deal, seed), form))
