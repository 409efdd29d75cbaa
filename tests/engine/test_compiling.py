import os
import re
import subprocess
import sys
import traceback

import pytest

from solitaire_core.engine import cache
from solitaire_core.engine.generating import generated


def key_of(root, edited=""):
    for name in ("bits.py", "games/deep/rules.py", "report/words.py"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("ONE = 2" if name == edited else "ONE = 1")
    return cache.sources_hash(root)


@pytest.mark.parametrize("edited", ["bits.py", "games/deep/rules.py", "report/words.py"])
def test_the_cache_key_follows_all_that_a_kernel_can_use(edited, tmp_path):
    assert (key_of(tmp_path / "a") == key_of(tmp_path / "b", edited)) == edited.startswith("report")


@pytest.mark.parametrize("folder", cache._WITHOUT_KERNELS)
def test_the_folders_that_the_cache_key_ignores_compile_nothing(folder):
    sources = [file.read_text(encoding="utf-8") for file in (cache.PACKAGE / folder).rglob("*.py")]
    assert sources and not re.search(r"\b(inlined|outlined|kernel)(\(|\n)", "".join(sources))


def test_generated_source_shows_in_a_traceback():
    with pytest.raises(ZeroDivisionError) as raised:
        generated("halve", ["number"], ["return number // 0"], {})(1)
    assert "return number // 0" in "".join(traceback.format_tb(raised.tb))


@pytest.mark.slow
def test_compiling_is_announced_when_it_happens(tmp_path):
    code = "import solitaire_core as sc; sc.AcesUp().engine.kernels.score(sc.AcesUp().engine.new_states(1)[0])"
    environment = os.environ | {"SOLITAIRE_CACHE_DIR": tmp_path, "SOLITAIRE_NO_PROGRESS": ""}
    cold, warm = (subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True) for _ in "12")
    assert (cold.stderr.startswith(b"Compiling the Aces Up engine."), warm.stderr) == (True, b"")
