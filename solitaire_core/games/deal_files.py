"""Deals that users bring, in any known form, and deals written for other tools."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from solitaire_core.engine.bits import on_the_stack
from solitaire_core.engine.cards import Deck
from solitaire_core.engine.compiling import kernel
from solitaire_core.engine.deals import Deals, GivenDeals, SeededDeals
from solitaire_core.errors import InputError, listed, shorten
from solitaire_core.files import reading
from solitaire_core.games import microsoft
from solitaire_core.games.deal_forms import writer_of
from solitaire_core.games.deal_text import deals_in, without_header_and_index
from solitaire_core.games.game import Game, takes_a_game

LIMIT_MB, MOST_DEALS = 1024, 5_000_000
_LINE_END = ord("\n")
_SEPARATORS = tuple(b" ,;\t")
DealsLike = reading.FilePath | Sequence[str] | Sequence[Sequence[str]]


@kernel
def _read_plain_lines(data: np.ndarray, code_of: np.ndarray, copies: np.ndarray, deals: np.ndarray) -> bool:
    """Fill in the deals. False unless each line is the whole deck, with one separator after each card."""
    left, at = on_the_stack(), 0
    for deal in deals:
        for code in range(len(copies)):
            left[code] = copies[code]
        for place in range(len(deal)):
            deal[place] = code = code_of[data[at], data[at + 1]]
            gap = data[at + 2] if at + 2 < len(data) else _LINE_END
            if not left[code] or not (gap == _LINE_END if place + 1 == len(deal) else gap in _SEPARATORS):
                return False
            left[code] -= 1
            at += 3
    return True


def _plain_codes(deck: Deck, text: str) -> np.ndarray | None:
    """All deals at once, if each line is just the deck, with two letters a card. Such files can be very long."""
    data = text.lstrip().encode(errors="replace")
    size = len(deck.cards)
    count = (len(data) + 1) // (3 * size)
    if data[3 * size * count :].strip() or any(len(card) != 2 for card in deck.code_of):
        return None
    code_of = np.zeros((256, 256), np.int8)
    for name, code in deck.code_of.items():
        code_of[tuple(name.encode())] = code
    deals = np.empty((count, size), np.int8)
    copies = np.bincount(deck.encode(deck.cards), minlength=64)
    return deals if _read_plain_lines(np.frombuffer(data, np.uint8), code_of, copies, deals) else None


def _check_the_count(count: int) -> None:
    if count > MOST_DEALS:
        raise InputError(f"there are over {MOST_DEALS:,} deals, which is the limit. Split them.")


def _microsofts(game: Game, text: str) -> GivenDeals:
    spans = [microsoft.numbers_in(mention, game.deck) for mention in microsoft.MENTION.finditer(text)]
    _check_the_count(sum(map(len, spans)))
    numbers = np.fromiter(chain(*spans), np.int64)
    return GivenDeals(microsoft.shuffled(numbers), microsoft=numbers)


def _deals_in(game: Game, text: str) -> GivenDeals:
    if (codes := _plain_codes(game.deck, text)) is not None:
        return GivenDeals(codes)
    if microsoft.MENTION.search(text) and microsoft.is_all_of(numbers := without_header_and_index(text)):
        return _microsofts(game, numbers)
    deals = islice(deals_in(game, text), MOST_DEALS + 1)
    data = b"".join(bytes(map(game.deck.code_of.__getitem__, cards)) for cards in deals)
    return GivenDeals(np.frombuffer(data, np.int8).reshape(-1, game.deck.dealt))


def _parse(game: Game, text: str, source: str) -> GivenDeals:
    try:
        deals = _deals_in(game, text)
        _check_the_count(deals.count)
    except InputError as error:
        raise InputError(f"{source}, {error}") from None
    if not deals.count:
        raise InputError(f"{source} holds no deal. Write one a line, cards in dealing order.")
    return deals


def _is_path(given: object) -> bool:
    if isinstance(given, str | Path) and microsoft.is_all_of(str(given)):
        return reading.is_file(given)
    if isinstance(given, str | Path) and re.fullmatch(r"(?i)ms:\S*", str(given)) and not reading.is_file(given):
        raise InputError(f"{shorten(str(given))} is none of Microsoft's deals. Write ms:617, or ms:1-32000.")
    if not isinstance(given, str):
        return hasattr(given, "__fspath__")
    has_a_suffix = re.fullmatch(r".{1,4000}\.\w{1,5}|[^\s,;]{1,60}", given.strip())
    return reading.is_file(given) or bool(has_a_suffix and not given.strip().isdigit())


def given_deals(game: Game, given: DealsLike) -> GivenDeals:
    given = given.to_csv(index=False) if hasattr(given, "to_csv") else given
    if _is_path(given):
        return _parse(game, reading.read_text(given, LIMIT_MB), str(given))  # type: ignore[arg-type]
    given = str(given) if isinstance(given, Path) else given
    if not isinstance(given, Iterable):
        raise InputError(f"Deals are a file, text or lists of card names, not {given!r}. For a count, use games=.")
    if not isinstance(given, str):
        given = "\n".join(" ".join(map(str, listed(item))) for item in given)
    return _parse(game, reading.tidy(given), "The deal")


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
    """The deals in a file or text, in any known form, as lists of card names in dealing order.

    first, *others = sc.read_deals(sc.Klondike(), "deals.txt")
    """
    return [game.deck.decode(deal) for deal in given_deals(game, source).codes.tolist()]


def deal_texts(game: Game, deals: Deals, form: str) -> Iterator[str]:
    write = writer_of(game, form)
    for start in range(0, deals.count, 10_000):
        for deal in deals.part(start, start + 10_000).cards(game.deck).tolist():
            yield write(game.deck.decode(deal)) + "\n"


@takes_a_game
def format_deal(game: Game, deal: int | DealsLike = 0, *, seed: int = 0, form: str = "plain") -> str:
    """One deal as text, to keep or to give to another tool. The forms are in docs/files.md.

    print(sc.format_deal(sc.Klondike(), 17, form="pysol"))
    """
    return next(deal_texts(game, one_deal(game, deal, seed), form))
