"""Writing a report: one HTML page, its Markdown twin, and the tables as CSV."""

import base64
import io
import re
from collections.abc import Iterable
from pathlib import Path

import jinja2
from matplotlib import pyplot

from solitaire_core.files import writing
from solitaire_core.report import core_sections as core
from solitaire_core.report import extra_sections, words
from solitaire_core.report.blocks import Figure, Heading, Links
from solitaire_core.report.results import EXAMPLES, FILE, MARKDOWN, PAGE, Results, blaming, own_folder


def _blocks(results: Results, saved: Iterable[str]) -> core.Blocks:
    for section in (core.rates, core.best_strategy, core.search_progress, core.firing, core.scores, core.vegas):
        yield from section(results)
    for extra in extra_sections.SECTIONS:
        if extra.__name__ in results.tables:
            yield from extra(results.tables[extra.__name__], results)
    examples = {f"A game that it {Path(name).stem}": name for name in EXAMPLES if name in saved}
    if examples:
        yield Heading("Watch the best strategy play")
        yield Links(examples)
    yield from core.repeating(results)
    yield Heading("Tables")
    yield Links({f"{name}.csv": f"tables/{writing.folder_name(name)}.csv" for name in results.tables})


def _png(figure: Figure) -> bytes:
    with pyplot.ioff():
        drawn, png = figure.draw().figure, io.BytesIO()
        drawn.savefig(png, format="png", dpi=110, metadata={"Software": None})
        pyplot.close(drawn)
    return png.getvalue()


def _markdown_text(value: object) -> str:
    text = re.sub(r"([\\`*\[\]|$#~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(str(value).split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _render(template: str, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, autoescape="html" in template, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "md": _markdown_text,
        "base64": lambda data: base64.b64encode(data).decode(),
        "kind": lambda block: type(block).__name__,
    }
    return environment.get_template(template).render(values)


def report_files(results: Results, examples: Iterable[str]) -> dict[str, bytes]:
    """The content of each file, by its path in the folder. `examples` names the games that it can link to."""
    blocks = list(_blocks(results, examples))
    outputs = {
        f"tables/{writing.folder_name(name)}.csv": writing.csv_bytes(table) for name, table in results.tables.items()
    }
    for figure in (block for block in blocks if isinstance(block, Figure)):
        figure.png = outputs[f"figures/{figure.name}.png"] = _png(figure)
    for name, template in ((MARKDOWN, "report.md.jinja"), (PAGE, "report.html.jinja")):
        outputs[name] = _render(
            template, title=results.facts["title"], finding=words.finding(results), blocks=blocks
        ).encode()
    return outputs


def rebuild_report(folder: Path) -> Results:
    results = Results.load(folder)
    with blaming(folder / FILE):
        outputs = report_files(results, [name for name in EXAMPLES if (folder / name).is_file()])
    own = own_folder(folder)
    for name, content in outputs.items():
        own.write(name, content)
    return results
