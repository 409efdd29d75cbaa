"""Write reports/README.md from the stored results of the shipped studies. It plays no game."""

from collections.abc import Iterator
from pathlib import Path

from solitaire_core.report import words
from solitaire_core.report.results import Results

HERE = Path(__file__).parent
KLONDIKE = {"3-3": "3, 3", "1-1": "1, 1", "3-unlimited": "3, unlimited", "1-unlimited": "1, unlimited"}
MAIN = {f"klondike-{key}": f"Klondike {label}" for key, label in KLONDIKE.items()} | {
    "aces-up": "Aces Up",
    "quiddler": "Quiddler",
}
STUDIES = {path.parent.name: Results.load(path.parent) for path in sorted(HERE.glob("*/results.json"))}
STUDIES.pop("quickstart", None)


def rows(study: str, table: str) -> list[dict]:
    tables = STUDIES[study].tables
    return tables[table].to_dict("records") if table in tables else []


def section(title: str, text: str, header: str, body: Iterator[list[str]]) -> str:
    lines = [header.split("|"), ["---"] * len(header.split("|")), *body]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"## {title}\n\n{text}\n\n{table}\n".replace("$", r"\$")


def link(study: str, label: str = "") -> str:
    return f"[{label or MAIN[study]}]({study}/README.md)"


def beside_turnbull() -> Iterator[list[str]]:
    for key, label in KLONDIKE.items():
        ours, (_, rate, score) = (
            rows(f"klondike-{key}", "win_rates")[0],
            STUDIES[f"klondike-{key}"].facts["published"][0],
        )
        yield [
            label,
            f"{ours['games']:,}",
            words.rate(ours),
            words.dollars(ours, 5),
            f"{rate:.1%}",
            f"${5 * score:.2f}",
        ]


def tuned() -> Iterator[list[str]]:
    for study in MAIN:
        (source, best, *_), gains = rows(study, "win_rates"), rows(study, "win_rate_gains")
        reordered = words.difference(gains[1]) if gains[1]["baseline"].startswith("best_of") else ""
        yield [
            link(study),
            f"{best['games']:,}",
            words.rate(source),
            words.rate(best),
            words.difference(gains[0]),
            reordered,
        ]


def vegas() -> Iterator[list[str]]:
    for key in ("3-3", "1-1"):
        source, best, *_ = rows(f"klondike-{key}-vegas", "win_rates")
        verdict = "yes" if 5 * best["score_low"] > 52 else "no"
        yield [
            link(f"klondike-{key}-vegas", KLONDIKE[key]),
            f"{best['games']:,}",
            words.dollars(source, 5),
            words.dollars(best, 5),
            verdict,
        ]


def lookahead() -> Iterator[list[str]]:
    for study in MAIN:
        for rate, gain in zip(rows(study, "lookahead")[1:], rows(study, "lookahead_gains"), strict=True):
            yield [
                link(study),
                f"{rate['effort']:,}",
                f"{rate['games']:,}",
                words.rate(rate),
                words.difference(gain),
                gain["verdict"],
            ]


def ceiling() -> Iterator[list[str]]:
    for study in MAIN:
        for share in rows(study, "ceiling"):
            yield [link(study), f"{share['games']:,}", words.share_range(share), f"{share['unknown']:,}"]


PAGE = [
    "# Results\n\nWritten by `python reports/summarise.py` from the studies in this folder; `solitaire study NAME` "
    "repeats one. Every figure is from test deals that no search saw, and brackets hold 95% intervals. "
    'Klondike variants are written "draw, passes".\n',
    section(
        "Our Klondike beside Turnbull's",
        "Ours is a reconstruction: he names his categories and leaves their details open "
        "([our reading](../docs/klondike.md#our-reading)). His figures are for version 3.2, on 10,000 deals.",
        "Variant|Our deals|Our win rate|Our Vegas return|His win rate|His return",
        beside_turnbull(),
    ),
    section(
        "The tuned strategies",
        "The source's strategy is `turnbull`, `blog` or `points`. Gains are paired. The last column is the gain "
        "over the best order found of the source's own rules (`best_of_18`, `best_of_7`). No player sees a hidden "
        "card; `tuned` may remember the cards dealt.",
        "Game|Deals|The source's|`tuned`|Gain|Gain over reordering",
        tuned(),
    ),
    section(
        "Can a list beat the Vegas stake?",
        "A game costs $52 and pays $5 a card. `vegas` is the list that was searched for its return.",
        "Variant|Deals|`turnbull`|`vegas`|Interval above $52?",
        vegas(),
    ),
    section(
        "Look-ahead",
        "`tuned` with look-ahead, knowing only the cards seen so far. "
        "[The default efforts](../docs/lookahead.md#effort) are among these.",
        "Game|Effort|Deals|Win rate|Paired gain over `tuned`|Verdict",
        lookahead(),
    ),
    section(
        "The ceiling",
        "The share of deals that can be won with all cards known. Undecided deals make it a range.",
        "Game|Deals|Winnable|Undecided",
        ceiling(),
    ),
    section(
        "All studies",
        "Each folder also holds the page `index.html`.",
        "Study|Finding",
        ([link(name, name), words.finding(each)] for name, each in STUDIES.items()),
    ),
]

if __name__ == "__main__":
    (HERE / "README.md").write_text("\n".join(PAGE), encoding="utf-8")
