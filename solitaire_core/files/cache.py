"""Things that are slow to build, kept on disk behind a checksum. A damaged entry counts as missing."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from solitaire_core.files.writing import replacing

_CHECKSUM_BYTES = 32


def _path(kind: str, key: str) -> Path:
    root = os.environ.get("SOLITAIRE_CACHE_DIR") or platformdirs.user_cache_dir("solitaire-lab")
    return Path(root, kind, hashlib.sha256(key.encode()).hexdigest()[:32])


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def read(kind: str, key: str) -> bytes | None:
    try:
        stored = _path(kind, key).read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(key, content) else None


def write(kind: str, key: str, content: bytes) -> None:
    """Where nothing can be written, each run builds afresh."""
    with suppress(OSError), replacing(_path(kind, key)) as file:
        file.write(_checksum(key, content) + content)
