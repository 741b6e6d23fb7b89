"""Finished draws on disk: one line of JSON says whose they are, and each further line holds one draw."""

import base64
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from scipy.sparse import issparse
from sklearn import get_config

from samplewise.core.files import PathLike, WriteError, check_writable, write_atomically, writing
from samplewise.core.findings import Finding
from samplewise.core.words import listed
from samplewise.learners.fitting import fresh
from samplewise.measure.options import Options
from samplewise.measure.prepare import replanned, with_only
from samplewise.measure.resuming import migrations
from samplewise.measure.resuming.fingerprint import fingerprint
from samplewise.measure.run import Run
from samplewise.measure.scores import Scores, Tested
from samplewise.measure.tally import Tally, has_recovered
from samplewise.paths.refit import REFIT

FORMAT = 4
_KIND = "samplewise checkpoint"
_LONGEST_HEADER = 2**25
_ON_DISK = {"influence": "pulls", "relative_influence": "relative_pulls"}
_METHOD = "method (fast)"
_TIME_BLOCKS = "repeats, which set the time blocks"
_CONFIGURATION = ("enable_metadata_routing", "transform_output")
"""The settings of scikit-learn that change what a model is given."""


class CheckpointError(ValueError):
    """The file cannot serve this run."""


@contextmanager
def locked(checkpoint: PathLike | None) -> Iterator[None]:
    """One run at a time, which may ask again. The system lets go of the lock however the process ends."""
    with ExitStack() as held:
        if checkpoint:
            check_writable(checkpoint)
            path = Path(checkpoint).resolve()
            lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0, is_singleton=True)
            try:
                held.enter_context(lock)
            except Timeout:
                remedy = "Wait for that run to end, or choose another path"
                raise CheckpointError(f"The checkpoint {checkpoint} is in use by another run. {remedy}.") from None
            except OSError:  # a full disk; each draw still names its run
                pass
            if lock.lock_counter == 1:
                held.callback(_remove, lock.lock_file)
        yield


def _remove(path: str) -> None:
    with suppress(OSError):  # Windows refuses while it is held, and filelock removes it there
        os.unlink(path)


def resumed(run: Run, options: Options) -> Run:
    """`run` with the draws, and any default sizes and repeats, of its checkpoint, for other models to share."""
    header = _read_header(Path(options.checkpoint)) if options.checkpoint else None
    if header is None:
        return run
    planned = _under_plan(run, header["plan"], options)
    return planned if run.default_sizes else planned.asking(sizes=run.request.sizes)


class Checkpoint:
    """`wanted` is what the caller asked for, before any budget cut it down."""

    def __init__(self, wanted: Run, options: Options, budget: float | None) -> None:
        assert options.checkpoint
        self.path, self._options, self._budget = Path(options.checkpoint), options, budget
        self._header, self._wanted = _read_header(self.path), wanted
        self._reused, self._failure = 0, ""
        self._lacks_slopes = wanted.calibration is not None
        if self._header is None:
            return
        if options.repeats is None and (blocks := self._header["identity"].get(_TIME_BLOCKS)):
            self._wanted = wanted = wanted.asking(repeats=blocks)
        if not (changed := self._changes(self._header, wanted)):
            return
        if released := self._as_released(self._header, wanted):
            self._wanted = released
            return
        other_class = "Name the other class as positive (--positive)"  # the default has changed since 0.1.0
        remedy = other_class if changed == ["positive class"] else "Repeat that run's call"
        remedy += migrations.way_to_released_split(wanted) * ("data" in changed)
        if "loss" in changed and self._as_released(self._header, plain := migrations.with_plain_loss(wanted)):
            remedy = f"Give --loss {plain.losses[0].name} to resume it"
        raise CheckpointError(
            f"The checkpoint {self.path} is from a run that differs in its {listed(changed)}. "
            f"{remedy}, or choose another path."
        )

    def _as_released(self, header: dict[str, Any], run: Run) -> Run | None:
        return next((each for each in migrations.released_runs(run, header) if not self._changes(header, each)), None)

    def planned(self) -> Run | None:
        """The run as the first call planned it, whatever the defaults, paths and timings are today."""
        if self._header is None:
            return None
        run = _under_plan(self._wanted, self._header["plan"], self._options)
        if (kept := self._header["plan"]["estimators"]) is not None:
            run = with_only(run, kept)
        if run.request.legacy and run.source.describe().weights:  # the paths know only today's way to weigh a scaler
            run = replanned(run, run.request.sizes, run.request.repeats, fast=self._options.fast)
        was_refitted = self._header["identity"][_METHOD] == REFIT.name != run.path.name
        return replace(run, path=REFIT) if was_refitted else run

    def begin(self, run: Run) -> Iterator[Tally]:
        """Start the file, or yield the draws in it that `run` needs. One whose failed fit now works is left out."""
        if self._header is not None:
            for tally in self._stored(run, self._header.get("run")):
                if not has_recovered(run, tally):
                    self._reused += len(tally.failed)
                    self._lacks_slopes &= tally.calibration is None
                    yield tally
        if self._header is None or self._header["format"] < FORMAT:
            draws = self.path.read_bytes().splitlines()[1:] if self._header else []
            self._header = self._new_header(run)
            lines = [self._header, *({"run": self._header["run"]} | json.loads(line) for line in draws)]
            with self._unless_full():
                write_atomically(self.path, "".join(json.dumps(line) + "\n" for line in lines))

    def keep(self, tally: Tally) -> None:
        if self._failure or self._header is None:
            return
        with self._unless_full(), writing(self.path), self.path.open("a", encoding="ascii") as file:
            file.write(json.dumps({"run": self._header["run"]} | _encode(tally), default=_encode) + "\n")
            file.flush()
            os.fsync(file.fileno())

    def findings(self, repeats: int) -> Iterator[Finding]:
        if self._reused:
            text = f"Resumed from a checkpoint, which held {self._reused:,} of {repeats:,} repeats."
            yield Finding("resumed", text, "info", values={"reused": self._reused, "repeats": repeats})
        if self._reused >= repeats and self._lacks_slopes:
            yield Finding(
                "no-slopes", "Those repeats hold no calibration slope. To measure it, choose another path.", "info"
            )
        if self._failure:
            yield Finding("checkpoint-failed", f"{self._failure} The run went on without its checkpoint.")

    @contextmanager
    def _unless_full(self) -> Iterator[None]:
        """The answer matters more than its backup."""
        try:
            yield
        except WriteError as error:
            self._failure = str(error)

    def _changes(self, header: dict[str, Any], run: Run) -> list[str]:
        stored, now = header["identity"], _identity(run, self._budget)
        now |= migrations.digests_in_format_1(run, _probe(run)) if header["format"] == 1 else digests(run)
        # Defaults change between releases. Format 1 does not say whether its sizes were the default.
        if run.default_sizes and header["plan"]["default_sizes"] is not False:
            del now["sizes"]
        if self._options.fast:
            del now[_METHOD]
        return [name for name, value in now.items() if stored.get(name) != value]

    def _new_header(self, run: Run) -> dict[str, Any]:
        wanted = self._wanted
        plan = {
            "sizes": run.request.sizes.tolist(),
            "repeats": run.request.repeats,
            "wanted": wanted.request.repeats,
            "rotate": run.request.rotate,
            "legacy": run.request.legacy,
            "default_sizes": wanted.default_sizes,
            "estimators": run.positions_in(wanted) if len(run.estimators) < len(wanted.estimators) else None,
        }
        earlier = self._header or {"identity": _identity(wanted, self._budget), "plan": plan}
        identity = earlier["identity"] | digests(wanted)
        return {
            "format": FORMAT,
            "kind": _KIND,
            "run": fingerprint([identity, earlier["plan"]])[:16],
            "sparse": issparse(run.source.example()[0]),
            "identity": identity,
            "plan": earlier["plan"],
        }

    def _stored(self, run: Run, owner: str | None) -> Iterator[Tally]:
        """Of a draw that was measured again, the last line counts. A line cut off by a kill is removed.

        Where a disk ignores locks, another run may have added lines, which count for nothing.
        """
        starts = {}
        try:
            with self.path.open("r+b") as file:
                whole = len(file.readline())
                for line in file:
                    if line.endswith(b"\n"):
                        saved = json.loads(line)
                        number, repeats = saved["number"], saved["failed"]["shape"][0]
                        if saved.get("run") == owner and number < run.draws and repeats == run.repeats_in(number):
                            starts[number] = whole
                        whole += len(line)
                file.truncate(whole)
                for number in sorted(starts):
                    file.seek(starts[number])
                    saved = json.loads(file.readline(), object_hook=_decode)
                    yield Tally(**{name: value for name, value in saved.items() if name != "run"})
        except (ValueError, LookupError, TypeError, zlib.error) as error:
            raise CheckpointError(f"The checkpoint {self.path} is damaged ({error}). Choose another path.") from error
        except OSError as error:
            raise CheckpointError(f"Cannot use the checkpoint {self.path}: {error.strerror}.") from error


def _read_header(path: Path) -> dict[str, Any] | None:
    if not (path.is_file() and path.stat().st_size):
        return None
    try:
        with path.open("rb") as file:
            header: dict[str, Any] = json.loads(file.readline(_LONGEST_HEADER))
        ours = header["kind"] == _KIND
    except (OSError, ValueError, KeyError, TypeError):
        ours = False
    if not ours:
        raise CheckpointError(f"{path} exists but is not a samplewise checkpoint. Choose another path.")
    if header["format"] not in range(1, FORMAT + 1):
        raise CheckpointError(f"The checkpoint {path} has format {header['format']}. Upgrade samplewise.")
    return migrations.upgraded_header(header)


def _under_plan(run: Run, plan: dict[str, Any], options: Options) -> Run:
    """A call may ask for other repeats than the first did. One that names none gets no fewer."""
    repeats = run.request.repeats
    if plan["wanted"] == repeats or (options.repeats is None and plan["wanted"] > repeats):
        repeats = plan["repeats"]
    return run.asking(sizes=np.array(plan["sizes"]), repeats=repeats, rotate=plan["rotate"], legacy=plan["legacy"])


def _identity(run: Run, budget: float | None) -> dict[str, Any]:
    return {
        "segments": run.source.segments and fingerprint(run.source.segments.test_codes),
        "sizes": migrations.digest_in_format_1(run.request.sizes.tolist()),
        "seed (random_state)": run.request.seed,
        _METHOD: run.path.name,
        "budget": budget,
        "positive class": [loss.positive for loss in run.losses]
        if migrations.positive_differs_from_format_1(run)
        else None,
        _TIME_BLOCKS: run.request.repeats if run.source.repeats_per_draw == 1 else None,
    }


def digests(run: Run) -> dict[str, str]:
    """A model is whatever survives cloning, which a frozen estimator's fit does."""
    models = [fresh(estimator) for estimator in run.estimators]
    data = [_probe(run)]
    if run.source.repeats_per_draw == 1:
        blocks = (run.source.draw(run.request, number) for number in range(run.draws))
        data.append([fingerprint(block.test.index) for block in blocks])
    return {
        "data": fingerprint(data),
        "model": fingerprint(
            [models, [get_config()[name] for name in _CONFIGURATION], *sorted(run.fit_params.items())]
        ),
        "loss": fingerprint([[loss.name for loss in run.losses], [x for x in run.asked if not isinstance(x, str)]]),
    }


def _probe(run: Run) -> list[Any]:
    """One fixed draw shows the groups, times, weights and test rows, whatever kind the source is."""
    source = run.source
    draw = source.draw(replace(run.request, sizes=np.array([source.pool or 64]), repeats=1, seed=0, rotate=False), 0)
    shown = [(part.index, part.y, part.weights) for part in (draw.trainings[0].rows, draw.test)]
    truth = source.noise(run.losses[0], draw.test)
    return [source.example(), shown, draw.test_units, draw.test.features(), truth and f"{truth:.9g}"]


def _encode(value: Any) -> dict[str, Any]:
    if not isinstance(value, np.ndarray):
        return {_ON_DISK.get(item.name, item.name): getattr(value, item.name) for item in fields(value)}
    packed = base64.b64encode(zlib.compress(value.tobytes(), 1)).decode()
    return {"dtype": value.dtype.str, "shape": value.shape, "bytes": packed}


def _decode(saved: dict[str, Any]) -> Any:
    if "mass" in saved:
        names = {on_disk: name for name, on_disk in _ON_DISK.items()}
        return Scores(**{names.get(key, key): value for key, value in saved.items()})
    if "predictions" in saved:
        return Tested(**saved)
    if "bytes" not in saved:
        return saved
    return np.frombuffer(zlib.decompress(base64.b64decode(saved["bytes"])), saved["dtype"]).reshape(saved["shape"])
