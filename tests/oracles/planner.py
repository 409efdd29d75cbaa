"""What the planner counts in a position, worked out from the words for each count."""

from itertools import pairwise

from oracles.patience_terms import Look, in_order


def rank(card):
    return in_order(card)[1] + 1


def counts(game):
    """For a shipped game, in which `columns` and the like are what their names say."""
    look = Look(game, (None, None, None))
    piles = {name: [game.piles[i] for i in game.among(name)] for name in game.rules["piles"]}
    columns = piles.get("columns", piles.get("fans", []))
    building = [kind for kind in look.building if kind.get("rank") != "none"]
    pairing = [kind for kind in game.ordinary.values() if "with" in kind]
    known = [[card for card in pile if card in game.seen] for pile in columns]
    stacked = [pair for pile in known for pair in pairwise(pile)]
    above = [(card, pile[:row]) for pile in known for row, card in enumerate(pile)]
    in_columns = [i for i in game.among(look.columns) if game.piles[i]]
    tops = [game.piles[i][-1] for i in in_columns if game.is_free(i) and game.piles[i][-1] in game.seen]
    spaces = [None for i in game.among(look.columns) if not game.piles[i]]
    hidden = [sum(card in game.down for card in game.piles[i]) for i in in_columns]
    to_score = look.in_play(game) - look.unseen
    places = look.in_play(game) | {pile[-1] for i, pile in enumerate(game.piles) if pile and game.is_free(i)}

    def fits(card, under):
        return any(game.fits(kind, card, under) for kind in building)

    def lifts(card, under):
        return fits(card, under) and (card[1] == under[1] or all(kind.get("lift") != "suited run" for kind in building))

    def lifts_to_empty(pile):
        joints = sum({a, b} <= game.seen and lifts(b, a) for a, b in pairwise(pile))
        return len(pile) - joints

    def scarcity(of_a_rank):
        cards = [card for card in to_score if rank(card) == of_a_rank]
        return len(cards) ** 2 / (len(look.taking(look.scoring, cards[0], places)) or 0.25) if cards else 0

    return {
        "scored": -game.score,
        "spaces": sum(not pile for pile in columns),
        "any_space": not all(columns),
        "one_run": sum(
            bool(pile) and pile[0] in game.seen and all(lifts(b, a) for a, b in pairwise(pile)) for pile in columns
        ),
        "easy_columns": sum(0.7 ** lifts_to_empty(pile) for pile in columns),
        "free_cells": sum(not pile for pile in piles.get("cells", [])),
        "face_down": sum(hidden),
        "deep_face_down": sum(each**2 for each in hidden) / 10,
        "on_face_down": sum(len(up) for up, pile in zip(known, columns, strict=True) if up != pile),
        "misfits": sum(not fits(card, under) for under, card in stacked),
        "breaks": sum(fits(card, under) and not lifts(card, under) for under, card in stacked),
        "high_joints": sum(rank(card) for under, card in stacked if lifts(card, under)) / 10,
        "high_bottoms": sum(rank(pile[0]) for pile in columns if pile and pile[0] in game.seen) / 10,
        "over_lower": sum(any(game.height(each) < game.height(card) for each in below) for card, below in above),
        "over_lower_in_suit": sum(
            any(each[1] == card[1] and game.height(each) < game.height(card) for each in below) for card, below in above
        ),
        "over_its_place": sum(
            any(fits(card, each) for each in below) and not fits(card, below[-1]) for card, below in above
        ),
        "over_due": sum(
            len(game.piles[i]) - row - 1
            for i in in_columns
            for row, card in enumerate(game.piles[i])
            if look.is_due(card)
        ),
        "on_follower": sum(bool(look.going_on(look.scoring, card, [under])) for under, card in stacked),
        "over_its_rank": sum(any(each[0] == card[0] for each in below) for card, below in above),
        "tall_columns": sum(len(pile) ** 2 for pile in columns) / 10,
        "tall_foundations": sum(len(pile) ** 2 for pile in piles.get("foundations", [])) / 10,
        "free_cards": -sum(not game.is_free(pile) for pile in game.spots),
        "in_deck": sum(len(pile) for name in ("stock", "waste") for pile in piles.get(name, [])),
        "in_waste": sum(len(pile) for pile in piles.get("waste", [])),
        "in_reserve": sum(len(pile) for pile in piles.get("reserve", [])),
        "openings": len({card for top in tops for card in look.taking(look.scoring + pairing, top, look.unseen)}),
        "landings": len({card for top in tops + spaces for card in look.going_on(look.building, top, look.unseen)}),
        "scarcity": sum(map(scarcity, range(1, 14))),
    }
