"""The command line: a thin layer over the package. This file turns errors into messages."""

import os
import sys

from numba.core import event

from solitaire_core.cli.commands import app
from solitaire_core.errors import InputError

BAD_INPUT, FAILED, INTERRUPTED = 2, 1, 130


class _CompileNotice(event.Listener):
    told = False

    def on_start(self, started: event.Event) -> None:
        if not self.told and sys.stderr.isatty() and started.data["dispatcher"].targetoptions.get("nogil"):
            self.told = True
            print("Compiling the engine, which is needed only once.", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        pass


def _stop(status: int, message: str) -> None:
    """Leave at once: a worker thread may be deep in a kernel, and all that matters is already on disk."""
    print(message, file=sys.stderr, flush=True)
    os._exit(status)


def main() -> None:
    event.register("numba:compile", _CompileNotice())
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(errors="replace")  # a console may lack a character of some user's name
    os.environ.setdefault("MPLBACKEND", "agg")
    try:
        app(prog_name="solitaire")
    except InputError as error:
        _stop(BAD_INPUT, f"Error: {error}")
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        _stop(FAILED, f"Error: {error.strerror or error}{place}. Mend that, then run the same command again.")
    except SystemExit as leaving:
        if leaving.code == INTERRUPTED:
            resume = " Finished trials are kept: run the same command to resume." if "study" in sys.argv[1:2] else ""
            _stop(INTERRUPTED, f"\nInterrupted.{resume}")
        raise
