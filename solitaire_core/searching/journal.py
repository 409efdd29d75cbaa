"""A study on disk that survives any kill, and that several processes can share.

Only finished trials reach the Optuna journal, each as one line. A trial in progress is a claim in a
small file under an OS lock, which dies with its process. So nothing is ever left half done.
"""

import json
import os
import re
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

import optuna
from filelock import FileLock, Timeout
from optuna.distributions import FloatDistribution, distribution_to_json
from optuna.storages.journal import JournalFileBackend
from optuna.trial import FrozenTrial

from solitaire_core import migrations
from solitaire_core.errors import InputError, other_out, shorten, supply_rules
from solitaire_core.files import writing
from solitaire_core.files.reading import check_format
from solitaire_core.report.page import JOURNAL
from solitaire_core.searching.settings import FORMAT, SearchSettings
from solitaire_core.searching.stored import STUDY_NAME, damaged, stored_identity
from solitaire_core.stats.objectives import MEAN_SCORE, VEGAS, Direction, Return

_POLL_SECONDS = 0.002
_CHANGES = {
    "own_rules": "the code of own rule",
    "game_version": "the game's version",
    "variant": "the variant's",
}


def _end_of_last_entry(file: IO[bytes]) -> int:
    size, window = file.seek(0, os.SEEK_END), 4096
    while True:
        start = file.seek(max(size - window, 0))
        ends = [entry_end.end() for entry_end in re.finditer(rb"}\s*?\n", file.read())]
        if ends or not start:
            return start + max(ends, default=0)
        window *= 4


class _MendingLock:
    """The journal's lock. It first cuts off a torn or blank last line: writing after one would spoil the file."""

    def __init__(self, journal: Path, lock: FileLock) -> None:
        self.journal, self.lock = journal, lock

    def acquire(self) -> bool:
        self.lock.acquire(poll_interval=_POLL_SECONDS)
        try:
            with self.journal.open("r+b") as file:
                whole = _end_of_last_entry(file)
                if whole < file.seek(0, os.SEEK_END):
                    file.truncate(whole)
        except BaseException:
            self.lock.release()
            raise
        return True

    def release(self) -> None:
        self.lock.release()


class _Journal(JournalFileBackend):
    def __init__(self, path: str, lock: Any, pins: dict[str, float]) -> None:
        super().__init__(path, lock)
        self.pins = pins
        self.spans = {name: distribution_to_json(FloatDistribution(key, key)) for name, key in pins.items()}

    def read_logs(self, log_number_from: int) -> Generator[dict[str, Any]]:
        for entry in super().read_logs(log_number_from):
            yield migrations.with_pinned_rules(entry, self.pins, self.spans)


class StoppableStudy(optuna.Study):
    """Optuna lets a callback or a sampler call `stop` only within its own loop. This one may be told within ours."""

    is_stopped = False

    def stop(self) -> None:
        self.is_stopped = True
        with suppress(RuntimeError):
            super().stop()


@contextmanager
def quiet_optuna() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)


def _differences(stored: object, wanted: object, name: str = "") -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in (key for key in {**stored, **wanted} if key not in migrations.UNCHECKED_SETTINGS):
            yield from _differences(stored.get(key), wanted.get(key), f"{name} {_CHANGES.get(key, key)}".strip())
    elif stored != wanted and name.endswith("description"):
        old = str(stored).splitlines()
        new = str(wanted).splitlines()
        yield from (f"the description had the line `{line}`" for line in old if line not in new)
        yield from (f"it now has `{line}`" for line in new if line not in old)
        if sorted(old) == sorted(new):
            yield "the description's lines were in another order"
    elif stored != wanted:
        yield f"{name} was {shorten(json.dumps(stored), 200)} and is now {shorten(json.dumps(wanted), 200)}"


def _convert_to_dollars(journal: Path, settings: SearchSettings) -> None:
    """A search for the mean score goes on as one for the return, which is the same thing in another unit."""
    objective, stored = settings.judged_by, stored_identity(journal.parent)
    if not isinstance(objective, Return) or stored.get("objective") != MEAN_SCORE.name:
        return
    if not any(
        _differences(stored | {"objective": objective.name}, settings.identity(stored) | {"format": stored["format"]})
    ):
        converted = migrations.journal_in_dollars(journal.read_bytes().splitlines(), objective.name, VEGAS.pay)
        with writing.replacing(journal) as file:
            file.write(converted)


class _Slot(NamedTuple):
    lock: FileLock
    claim: Path


class Store:
    def __init__(self, folder: Path, settings: SearchSettings) -> None:
        direction = settings.judged_by.direction
        self.folder, self._locks = folder, folder.resolve() / ".locks"
        self._locks.mkdir(parents=True, exist_ok=True)
        journal = folder.resolve() / JOURNAL
        self._lock = FileLock(self._locks / "journal")
        self._finish_lock = FileLock(self._locks / "finish")
        self._slot: _Slot | None = None
        self._read = 0
        mending: Any = _MendingLock(journal, self._lock)
        with self.exclusive(), quiet_optuna():
            try:
                backend = _Journal(str(journal), mending, settings.space.pins())
                mending.acquire()
                mending.release()
                _convert_to_dollars(journal, settings)
                self._storage = optuna.storages.JournalStorage(backend)
            except (ValueError, KeyError, TypeError, AssertionError):
                raise damaged(folder / JOURNAL) from None
            if not self._storage.get_all_studies():
                optuna.create_study(storage=self._storage, study_name=STUDY_NAME, direction=direction)
            self.study = StoppableStudy(STUDY_NAME, self._storage)
            self.is_new = not self._storage.get_n_trials(0)
            self._id = self._storage.get_study_id_from_name(self.study.study_name)
            self._check(settings.identity(self.get("identity") or {}), direction)

    def _check(self, identity: dict[str, Any], direction: Direction) -> None:
        stored = self.get("identity")
        if stored is None and not self.study.trials and self.study.direction.name.lower() == direction:
            self.put("identity", identity)
            return
        check_format((stored or {}).get("format"), FORMAT, self.folder / JOURNAL)
        if missing := [name for name in stored["own_rules"] if name not in identity["own_rules"]]:
            raise InputError(
                f"The study in {self.folder} uses your rule {missing[0]}, which is missing. "
                f"Supply it again {supply_rules()}."
            )
        if changes := list(_differences(stored, identity | {"format": stored["format"]})):
            raise InputError(
                f"The study in {self.folder} cannot be resumed with other settings: {'; '.join(changes)}. "
                f"Change that back, or start afresh in {other_out()}."
            )

    def exclusive(self) -> AbstractContextManager[object]:
        """While this is held, no other process reads a half-made decision or writes."""
        return self._lock.acquire(poll_interval=_POLL_SECONDS)

    def finishing(self) -> AbstractContextManager[object]:
        """Held by the one process that tests the winner and writes the report."""
        return self._finish_lock.acquire()

    def let_go(self) -> None:
        """An interrupt can land between taking a lock and entering its block, and a notebook lives on."""
        self._lock.release(force=True)
        self._finish_lock.release(force=True)
        if self._slot:
            self._slot.lock.release(force=True)

    def get(self, key: str) -> Any:
        with self.exclusive():
            return self._storage.get_study_user_attrs(self._id).get(key)

    def put(self, key: str, value: object) -> None:
        with self.exclusive():
            self.study.set_user_attr(key, value)

    def new_trials(self) -> Iterator[FrozenTrial]:
        """The trials that have finished since the last call, at a cost that does not grow with the study."""
        while True:
            try:
                trial_id = self._storage.get_trial_id_from_study_id_trial_number(self._id, self._read)
            except KeyError:
                return
            self._read += 1
            yield self._storage.get_trial(trial_id)

    @contextmanager
    def taking_part(self) -> Iterator[None]:
        """Hold the first free slot, where this process shows the others what it is playing."""
        with self.exclusive():
            for number in count():
                lock = FileLock(self._locks / f"slot-{number}")
                if _is_free(lock):
                    break
            self._slot = _Slot(lock, self._locks / f"slot-{number}.claim")
            lock.acquire()
            self._slot.claim.write_bytes(b"")
        try:
            yield
        finally:
            lock.release(force=True)

    def claim(self, key: str | None) -> None:
        assert self._slot
        with self._slot.claim.open("r+b") as file:  # some file systems flush a file that is emptied and rewritten
            file.write(json.dumps(key).encode() + b"\n")

    def others_claims(self) -> set[str]:
        assert self._slot
        others = (path for path in self._locks.glob("*.claim") if path != self._slot.claim)
        live = (path for path in others if not _is_free(FileLock(path.with_suffix(""))))
        return {json.loads(path.read_bytes().partition(b"\n")[0] or "null") for path in live} - {None}


def _is_free(lock: FileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return True
    except Timeout:
        return False
