"""Progress bars. In Jupyter a bar is plain HTML and not a widget, so a saved notebook keeps no trace of it."""

import os
import sys
from html import escape
from typing import Any

from tqdm import tqdm


class _NotebookBar(tqdm):
    _shown: Any = None

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        from IPython.display import display

        text = self.format_meter(**self.format_dict | {"ncols": 0})
        bar = f'<progress value="{self.n}" max="{self.total}"></progress> {escape(text)}'
        content = {"text/html": "" if msg == "" else bar}  # tqdm clears a bar by showing an empty message
        if self._shown:
            self._shown.update(content, raw=True)
        else:
            self._shown = display(content, raw=True, display_id=True)
        return False


def progress_bar(total: int, unit: str, title: str = "", initial: int = 0) -> tqdm:
    """It appears only once work has taken a second, or five if nobody seems to be watching."""
    in_jupyter = "ipykernel" in sys.modules
    is_watched = in_jupyter or sys.stderr.isatty()
    return (_NotebookBar if in_jupyter else tqdm)(
        total=total,
        initial=initial,
        unit=f" {unit}",
        desc=title,
        unit_scale=total > 100_000,
        delay=1 if is_watched else 5,
        mininterval=0.2 if is_watched else 10,
        leave=False,
        disable=bool(os.environ.get("SOLITAIRE_NO_PROGRESS")),
    )
