"""A report's files: one HTML page, its Markdown twin, the figures, and the tables as CSV."""

import base64
import io
import re
from collections.abc import Iterable
from pathlib import Path

from solitaire_core.files import writing
from solitaire_core.report.blocks import Block, Figure, Link, Links
from solitaire_core.report.results import Tables

PAGE, MARKDOWN = "index.html", "README.md"


def _png(figure: Figure) -> bytes:
    from matplotlib import pyplot  # with seaborn, it takes a second to import

    from solitaire_core.report import plots

    with pyplot.ioff():
        drawn, png = figure.draw(plots).figure, io.BytesIO()
        drawn.savefig(png, format="png", dpi=110, metadata={"Software": None})
        pyplot.close(drawn)
    return png.getvalue()


def _markdown_text(value: object) -> str:
    if isinstance(value, Link):
        return f"[{_markdown_text(value.label)}]({value.target})"
    text = re.sub(r"([\\`*\[\]|$#~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(str(value).split()))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def render(template: str, title: str, finding: str, blocks: Iterable[Block]) -> str:
    import jinja2

    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, autoescape="html" in template, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "md": _markdown_text,
        "base64": lambda data: base64.b64encode(data).decode(),
        "kind": lambda block: type(block).__name__,
    }
    return environment.get_template(f"{template}.jinja").render(title=title, finding=finding, blocks=blocks)


def report_files(title: str, finding: str, blocks: list[Block], tables: Tables) -> dict[str, bytes]:
    """The content of each file, by its path in the report's folder."""
    paths = {name: f"tables/{writing.folder_name(name)}.csv" for name in tables}
    outputs = {paths[name]: writing.csv_bytes(table) for name, table in tables.items()}
    for figure in (block for block in blocks if isinstance(block, Figure)):
        figure.png = outputs[f"figures/{figure.name}.png"] = _png(figure)
    blocks = [*blocks, Links("Tables", {f"{name}.csv": path for name, path in paths.items()})]
    outputs[MARKDOWN] = render("report.md", title, finding, blocks).encode()
    outputs[PAGE] = render("report.html", title, finding, blocks).encode()
    return outputs
