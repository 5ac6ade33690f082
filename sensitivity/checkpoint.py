"""Finished blocks of a run in one SQLite file, which a killed process cannot leave half-written."""

import dataclasses
import hashlib
import json
import os
import sqlite3
from collections import Counter
from typing import Any

import numpy as np

from deada.models.errors import DataError
from deada.sensitivity.response import Evaluation

FORMAT = 1
_APPLICATION = 0xDEADA


class Checkpoint:
    """`run` describes the run, and `probe` holds a few of its outputs.

    A file is taken up only if both are the same: the probe catches a change that no description
    can see, as in a user's function.
    """

    def __init__(
        self, path: str | os.PathLike[str], run: dict[str, Any], probe: np.ndarray
    ) -> None:
        self.path, digests = path, {name: _digest(value) for name, value in run.items()}
        try:
            self.db = sqlite3.connect(path, isolation_level=None)
            try:
                self._open(digests, probe.ravel())
            except BaseException:
                self.db.close()
                raise
        except sqlite3.Error as error:
            raise DataError(f"{path} cannot serve as a checkpoint: {error}.") from error

    def _open(self, digests: dict[str, str], probe: np.ndarray) -> None:
        db = self.db
        if db.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            db.execute("BEGIN")
            db.execute(f"PRAGMA application_id = {_APPLICATION}")
            db.execute("CREATE TABLE run (format, digests, probe)")
            db.execute(
                "CREATE TABLE blocks (replicate, block, y, routes, PRIMARY KEY (replicate, block))"
            )
            db.execute(
                "INSERT INTO run VALUES (?, ?, ?)", (FORMAT, json.dumps(digests), _bytes(probe))
            )
            db.execute("COMMIT")
        if db.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise DataError(f"{self.path} is not a checkpoint. Choose another file.")
        format, stored, outputs = db.execute("SELECT * FROM run").fetchone()
        if format != FORMAT:
            raise DataError(f"{self.path} has format {format}, and needs a newer deada.")
        changed = [name for name, digest in json.loads(stored).items() if digests[name] != digest]
        if changed or not np.allclose(
            np.frombuffer(outputs, "<f8"), probe, rtol=1e-7, atol=1e-10 * np.abs(probe).max()
        ):
            raise DataError(
                f"The checkpoint {self.path} is from another run (other "
                f"{', '.join(changed) or 'outputs'}). Delete it, or choose another file."
            )

    def finished(self, replicate: int) -> list[Evaluation]:
        query = "SELECT y, routes FROM blocks WHERE replicate = ? ORDER BY block"
        rows = self.db.execute(query, (replicate,))
        return [
            Evaluation(np.frombuffer(y, "<f8"), Counter(json.loads(routes))) for y, routes in rows
        ]

    def add(self, replicate: int, block: int, result: Evaluation) -> None:
        row = replicate, block, _bytes(result.values), json.dumps(result.routes)
        try:
            self.db.execute("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?)", row)
        except sqlite3.Error as error:
            raise DataError(f"Cannot write to the checkpoint {self.path}: {error}.") from error

    def close(self) -> None:
        self.db.close()


def _bytes(values: np.ndarray) -> bytes:
    return values.astype("<f8").tobytes()


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=_describe, skipkeys=True).encode()).hexdigest()


def _describe(value: Any) -> Any:
    """What is the same about an object in every process. Of code, that is only its type."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return type(value).__name__, vars(value) if dataclasses.is_dataclass(value) else None
