"""Writes a study's files: all of them or none, and never over a file that is not a study's."""

import json
import os
import tempfile
from pathlib import Path
from typing import Any

from deada.models.errors import DataError
from deada.report.formats import to_csv
from deada.report.page import page
from deada.report.tables import record, tables
from deada.studies import SAMPLES, Study

REPORT, RESULTS = "report.html", "results.json"
_TABLES = "efficiency", "slacks", "targets", "weights", "scores", *(f"sobol_{k}" for k in SAMPLES)
_NAMES = [REPORT, *(f"{name}.csv" for name in _TABLES), RESULTS]


def check_folder(folder: Path) -> list[str]:
    """Refuse a folder that a study cannot safely write to. Returns an earlier study's files."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DataError(f"Cannot write to {folder}: {nearest} is not a folder open to writing.")
    try:
        earlier = json.loads((folder / RESULTS).read_bytes())
        ours = [name for name in _NAMES if "deada" in earlier and name in earlier["files"]]
    except (OSError, ValueError, KeyError, TypeError):
        ours = []
    for name in _NAMES:
        if os.path.lexists(folder / name) and (name not in ours or (folder / name).is_dir()):
            raise DataError(
                f"{folder / name} was not written by a study, and would be overwritten. "
                "Choose another folder."
            )
    return ours


def write_study(study: Study, folder: Path) -> Path:
    earlier = check_folder(folder)
    # The byte-order mark makes Excel read names in any script.
    files = {
        f"{name}.csv": to_csv(each).encode("utf-8-sig") for name, each in tables(study).items()
    }
    files[REPORT] = page(study).encode()
    results = record(study) | {"files": [*files, RESULTS]}
    # It lists the other files, so it goes first: a later study then knows them all as its own.
    files = {RESULTS: json.dumps(results, indent=2, default=_plain).encode()} | files
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".deada-", dir=folder) as staging:
            for name, content in files.items():
                Path(staging, name).write_bytes(content)
            for name in set(earlier) - set(files):
                (folder / name).unlink(missing_ok=True)
            for name in files:
                os.replace(Path(staging, name), folder / name)
    except OSError as error:
        raise DataError(f"Cannot write to {folder}: {error.strerror}.") from error
    return folder / REPORT


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values, for JSON."""
    if hasattr(value, "to_json"):
        return json.loads(value.to_json())
    return value.tolist() if hasattr(value, "tolist") else str(value)
