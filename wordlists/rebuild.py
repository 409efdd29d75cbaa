"""Rebuild full.txt and common.txt. Needs `npm`, and Debian's `scowl` package installed."""

import subprocess
import tarfile
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
SCOWL = Path("/usr/share/dict/scowl")
LARGEST_SIZE = 35


def word_game_list() -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", "word-list@4.1.0"], cwd=folder, check=True)
        with tarfile.open(Path(folder) / "word-list-4.1.0.tgz") as package:
            return package.extractfile("package/words.txt").read().decode().split()


def ordinary_vocabulary() -> set[str]:
    """Every spelling in SCOWL's `words` files; its names, abbreviations and contractions lie in others."""
    lists = [path for path in SCOWL.glob("*-words.*") if int(path.suffix[1:]) <= LARGEST_SIZE]
    if not lists:
        raise SystemExit(f"No word files in {SCOWL}. Install them: apt-get install scowl")
    return {word for path in lists for word in path.read_text(encoding="utf-8", errors="replace").split()}


if __name__ == "__main__":
    full, ordinary = word_game_list(), ordinary_vocabulary()
    for name, words in {"full": full, "common": [word for word in full if word in ordinary]}.items():
        (HERE / f"{name}.txt").write_bytes(("\n".join(words) + "\n").encode())
        print(f"{name}: {len(words):,} words")
