"""Finished draws on disk: one line of JSON says whose they are, and each further line holds one draw."""

import base64
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from samplewise.core.files import PathLike, check_writable, write_atomically
from samplewise.core.losses import as_scorer, is_scorer
from samplewise.core.words import listed
from samplewise.measure.fingerprint import fingerprint
from samplewise.measure.run import Run
from samplewise.measure.tally import Scores, Tally

FORMAT = 1
_KIND = "samplewise checkpoint"
_LONGEST_HEADER = 2**25
_ON_DISK = {"influence": "pulls", "relative_influence": "relative_pulls"}


class CheckpointError(ValueError):
    """The file cannot serve this run."""


class Checkpoint:
    """`run` is what the caller asked for, before any budget cut it down."""

    def __init__(self, path: PathLike, run: Run, budget: float | None) -> None:
        self.path = Path(path)
        check_writable(self.path)
        self._header = self._read_header() if self.path.exists() and self.path.stat().st_size else None
        self._identity = _identity(run, budget)
        self._losses = run.losses
        if self._header is None:
            return
        stored = self._header["identity"]
        if stored.get("loss") != self._identity["loss"]:
            # Release 0.1.0 took "accuracy" and its like for scorers, whose draws have another form.
            pairs = zip(run.asked, run.losses, strict=True)
            self._losses = tuple(as_scorer(x, loss.task) if is_scorer(x) else loss for x, loss in pairs)
            self._identity = _identity(replace(run, losses=self._losses), budget)
        if changed := [name for name, value in self._identity.items() if stored.get(name) != value]:
            raise CheckpointError(
                f"The checkpoint {self.path} is from a run that differs in its {listed(changed)}. "
                "Repeat that run's call, or choose another path."
            )

    def planned(self, run: Run) -> Run | None:
        """The run as an earlier call cut it down to its budget, so that a resume measures the same sizes."""
        if self._header is None:
            return None
        plan = self._header["plan"]
        repeats = plan["repeats"] if plan["wanted"] == run.request.repeats else run.request.repeats
        request = replace(run.request, sizes=np.array(plan["sizes"]), repeats=repeats)
        return replace(run, request=request, losses=self._losses)

    def begin(self, run: Run, wanted: int) -> Iterator[Tally]:
        """Start the file, or yield the draws in it that `run` needs. A line cut off by a kill is removed."""
        if self._header is None:
            plan = {"sizes": run.request.sizes.tolist(), "repeats": run.request.repeats, "wanted": wanted}
            header = {"format": FORMAT, "kind": _KIND, "identity": self._identity, "plan": plan}
            write_atomically(self.path, json.dumps(header) + "\n")
        with self.path.open("r+b") as file:
            whole = len(file.readline())
            for line in file:
                if not line.endswith(b"\n"):
                    break
                whole += len(line)
                tally = self._parse(line)
                if tally.number < run.draws and len(tally.failed) == run.repeats_in(tally.number):
                    yield tally
            file.truncate(whole)

    def keep(self, tally: Tally) -> None:
        with self.path.open("a", encoding="ascii") as file:
            file.write(json.dumps(tally, default=_encode) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def _read_header(self) -> dict[str, Any]:
        try:
            with self.path.open("rb") as file:
                header: dict[str, Any] = json.loads(file.readline(_LONGEST_HEADER))
            ours = header["kind"] == _KIND
        except (OSError, ValueError, KeyError, TypeError):
            ours = False
        if not ours:
            raise CheckpointError(f"{self.path} exists but is not a samplewise checkpoint. Choose another path.")
        if header["format"] != FORMAT:
            raise CheckpointError(f"The checkpoint {self.path} has format {header['format']}. Upgrade samplewise.")
        return header

    def _parse(self, line: bytes) -> Tally:
        try:
            saved = json.loads(line, object_hook=_decode)
            return Tally(**saved | {"scores": [scores and Scores(**_renamed(scores)) for scores in saved["scores"]]})
        except (ValueError, KeyError, TypeError, zlib.error) as error:
            raise CheckpointError(f"The checkpoint {self.path} is damaged ({error}). Choose another path.") from error


def _identity(run: Run, budget: float | None) -> dict[str, Any]:
    source = run.source
    # One fixed draw shows the groups, times, weights and test rows, whatever kind the source is.
    probe = source.draw(replace(run.request, sizes=np.array([source.pool or 64]), repeats=1, seed=0), 0)
    rows = [probe.trainings[0].rows, probe.test]
    shown = [(part.index, part.y, part.weights) for part in rows]
    truth = source.noise(run.losses[0], probe.test)
    return {
        "data": fingerprint(
            [source.example(), shown, probe.test_units, probe.test.features(), truth and f"{truth:.9g}"]
        ),
        "model": fingerprint(run.estimators),
        "loss": fingerprint([[loss.name for loss in run.losses], [x for x in run.asked if callable(x)]]),
        "sizes": fingerprint(run.request.sizes.tolist()),
        "seed (random_state)": run.request.seed,
        "method (fast)": run.path.name,
        "budget": budget,
        "repeats, which set the time blocks": run.request.repeats if source.repeats_per_draw == 1 else None,
    }


def _renamed(scores: dict[str, Any]) -> dict[str, Any]:
    return {item.name: scores[_ON_DISK.get(item.name, item.name)] for item in fields(Scores)}


def _encode(value: Any) -> dict[str, Any]:
    if not isinstance(value, np.ndarray):
        return {_ON_DISK.get(item.name, item.name): getattr(value, item.name) for item in fields(value)}
    packed = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
    return {"dtype": value.dtype.str, "shape": value.shape, "bytes": packed}


def _decode(saved: dict[str, Any]) -> Any:
    if "bytes" not in saved:
        return saved
    return np.frombuffer(zlib.decompress(base64.b64decode(saved["bytes"])), saved["dtype"]).reshape(saved["shape"])
