"""The one reader of files that users type or save, and the writers that lose nothing."""

import codecs
import json
import os
import re
import tomllib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from solitaire_core.errors import InputError, plain_name

if TYPE_CHECKING:
    import pandas as pd

MEGABYTE = 2**20
FilePath = str | os.PathLike[str]

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_STAND_INS = {"\r\n": "\n", "\r": "\n", "\ufeff": "", "\u200b": "", "\u00a0": " ", "\u202f": " ", "\x1a": ""}
# Around the content: a spreadsheet's note of its separator, or the fence of a pasted code block.
_WRAPPING = re.compile(r'\A"?sep=."?(?=\n)|```\w*')
_PARTIAL = ".solitaire-{}.partial"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def shipped(folder: str) -> Path:
    """A data folder: inside the package in a wheel, beside it in a checkout."""
    inside = Path(__file__).parent / folder
    return inside if inside.is_dir() else Path(__file__).parent.parent / folder


def is_file(text: FilePath) -> bool:
    try:
        return Path(text).expanduser().is_file()
    except (OSError, ValueError, RuntimeError):  # text that no file could be named
        return False


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    opening = data[:200]
    if opening.count(0) > len(opening) // 4:  # UTF-16 without its mark
        return "utf-16-le" if opening[1::2].count(0) > opening[::2].count(0) else "utf-16-be"
    return "utf-8"


def read_text(path: FilePath, limit_mb: int = 1) -> str:
    """A text file's content with plain line ends and spaces, however it was saved."""
    try:
        with Path(path).expanduser().open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit_mb * MEGABYTE
            data = b"" if too_large else file.read(limit_mb * MEGABYTE + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the file's name.") from None
    if too_large or len(data) > limit_mb * MEGABYTE:
        raise InputError(f"{path} is larger than {limit_mb:,} MB, the limit for such a file. Split it.")
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError:  # Notepad's "ANSI", if anything
        text = data.decode("cp1252", errors="replace") if _encoding(data) == "utf-8" else "\0"
    if "\0" in text:
        raise InputError(f"{path} is not plain text. Save it as a UTF-8 text file.")
    return tidy(text)


def tidy(text: str) -> str:
    for odd, plain in _STAND_INS.items():
        text = text.replace(odd, plain)
    return _WRAPPING.sub("", text)


def content_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line's number and content, without comments, outer spaces and blank lines."""
    for number, line in enumerate(text.split("\n"), 1):
        if content := line.partition("#")[0].strip():
            yield number, content


def plain_keys(pairs: Any) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if plain_name(key) in table:
            raise ValueError(f"the key {key!r} is given twice")
        table[plain_name(key)] = plain_keys(value.items()) if isinstance(value, dict) else value
    return table


def parse_table(text: str, source: object, language: str, exact_keys: bool = False) -> Any:
    """JSON or TOML, with keys in lower case. Neither can run code."""
    try:
        if language == "TOML":
            return plain_keys(tomllib.loads(text).items())
        return json.loads(text, object_pairs_hook=None if exact_keys else plain_keys)
    except (ValueError, RecursionError) as error:
        hint = " Use straight quotes, not curly ones." if re.search("[\u201c\u201d\u2018]", text) else ""
        raise InputError(f"{source} is not valid {language}: {error}.{hint}") from None


def check_format(stored: object, known: int, source: object) -> None:
    if stored != known:
        raise InputError(
            f"{source} has format {stored!r}, and this version reads format {known}. "
            "If a newer Solitaire Lab wrote it, upgrade."
        )


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once it is whole."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give a file's name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.parent / _PARTIAL.format(uuid.uuid4().hex)
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(target)) from None
    finally:
        partial.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Clear away what `replacing` left when its process was killed."""
    for partial in [*folder.glob(_PARTIAL.format("*")), *folder.glob("*/" + _PARTIAL.format("*"))]:
        partial.unlink(missing_ok=True)


def write_text(path: FilePath, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def csv_bytes(table: "pd.DataFrame", header: bool = True) -> bytes:
    """CSV in which no text starts a spreadsheet formula."""

    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell

    texts = {name: table[name].map(as_text) for name in table.select_dtypes(exclude=["number", "bool"])}
    safe = table.assign(**texts).rename(columns=as_text)
    return safe.to_csv(index=False, header=header, lineterminator="\n").encode()


def folder_name(name: str) -> str:
    """A user's name for something, as one harmless part of a path."""
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")[:80] or "study"
