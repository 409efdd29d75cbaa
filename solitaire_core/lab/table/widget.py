"""The widget that shows a game being played, and passes on the clicks."""

from base64 import b64encode
from html import escape
from typing import Any
from uuid import uuid4

import anywidget
import traitlets
from IPython.display import display

from solitaire_core.lab.table.session import Session
from solitaire_core.lab.table.viewer import script
from solitaire_core.playing.position import Position

# A saved notebook keeps this picture. JupyterLab would show "model not found" for the widget that comes after it.
_PICTURE = """<div class="solitaire-picture {name}"><img alt="{text}" src="data:image/png;base64,{png}">
<p>This is only a picture of the board as it was first shown. To play, run its cell again.</p>
<style>.jp-OutputArea-child:has(.solitaire-picture) + * .jp-OutputArea-output:not(:has(*)) {{ display: none }}</style>
</div>"""


class Board(anywidget.AnyWidget):
    _esm = script("board.js")
    view = traitlets.Dict().tag(sync=True)
    picture = traitlets.Unicode().tag(sync=True)  # the class that marks this board's own picture

    def __init__(self, game: Session) -> None:
        super().__init__(view=game.view(), picture=f"board-{uuid4().hex}")
        self._game = game
        self.on_msg(self._receive)

    @property
    def position(self) -> Position:
        return self._game.position

    def _receive(self, widget: object, message: list[Any], buffers: object) -> None:
        self._game.handle(*message)
        # The count makes every answer a change, so that the board learns that it is no longer busy.
        self.view = self._game.view() | {"answers": self.view.get("answers", 0) + 1}

    def _ipython_display_(self) -> None:
        """A still picture, for readers that have no kernel or no widgets, and then the widget, which hides it."""
        text = str(self.position)
        png = b64encode(self.position._repr_png_()).decode()
        picture = _PICTURE.format(name=self.picture, text=escape(text), png=png)
        display({"text/html": picture, "text/plain": text}, raw=True)
        bundle, metadata = self._repr_mimebundle_() or ({}, {})
        display(bundle | {"text/plain": ""}, metadata=metadata, raw=True)
