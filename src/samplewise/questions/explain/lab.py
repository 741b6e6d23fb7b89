"""Runs follow-up experiments on one model and source, within a budget of fits and seconds."""

import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Severity
from samplewise.core.losses import Loss, make_loss, make_task
from samplewise.core.outputs import ask
from samplewise.core.rows import Rows
from samplewise.core.words import listed
from samplewise.insight.moves import risk_scale
from samplewise.learners.encoder import as_the_user_knows
from samplewise.learners.families import family_of
from samplewise.learners.fitting import final_step, seeded
from samplewise.learners.routing import fit_rows
from samplewise.learners.spelling import Speller
from samplewise.measure.encoding import encoded_once
from samplewise.measure.engine import measure
from samplewise.measure.notes import shortened
from samplewise.measure.options import Options
from samplewise.measure.plans import Plan, PlannedSource, fits_per_repeat
from samplewise.measure.prepare import prepare
from samplewise.measure.rare_split import RareSplit
from samplewise.measure.run import Run
from samplewise.measure.running.budget import Budget, OutOfBudget
from samplewise.measure.threads import one_thread
from samplewise.paths.refit import REFIT
from samplewise.paths.steps import unwrap
from samplewise.questions.enumeration import summed
from samplewise.questions.explain.columns import Columns
from samplewise.questions.explain.inputs import Inputs
from samplewise.sources.base import Source

FITS = 30_000  # the default budget for a quick model: about half a minute
# A slow model gets half of what its main curve took, but enough for a cause and a remedy; a costly one for one of them.
_FEWEST_SLOW_FITS, _FEWEST_COSTLY_FITS = 1_500, 200
_FEWEST_TEST_ROWS = 1_000  # on small training sets, the draws vary far more than a test on this many rows
_FEWEST_REPEATS = 10  # five draws, below which a t-interval is too wide to settle anything
_REPEATS_BESIDE_EXACT = 100  # the default on a distribution
_NOTICED = 0.05  # a smaller share of the allowed fits is not worth a note
_SAMPLE_ROWS = 5_000  # enough to fit scalers and encoders


class Lab:
    """`main` is the plan of the curve that is being followed up."""

    def __init__(
        self,
        estimator: Any,
        source: Source,
        loss: Any,
        curve: Curve,
        options: Options,
        budget: Budget | None = None,
        max_fits: int | None = None,
    ) -> None:
        # Causes are sought among the columns that the model sees. Remedies keep its encoder, and so take the user's.
        estimator, source = as_the_user_knows(estimator), encoded_once([estimator], source)[1]
        self.estimator, self.source, self.loss, self.options = estimator, source, loss, options
        self.task = make_task(estimator, source.example()[1], [loss], source.positive)
        self.family, self.exact = family_of(estimator), curve.method == "exact"
        # With time, the repeats cut the one test period into its blocks, so their number cannot change.
        self.one_period = source.repeats_per_draw == 1
        repeats = curve.setup.repeats or options.repeats or _REPEATS_BESIDE_EXACT
        seed = (options.random_state or 0) if curve.setup.draws_seed is None else curve.setup.draws_seed
        self.main = Plan(curve.sizes, repeats, seed, int(curve.sizes[-1]))
        self.main_cost = repeats * fits_per_repeat(estimator, self.main, source, curve.method)
        fewest = _FEWEST_COSTLY_FITS if self.family.costly else _FEWEST_SLOW_FITS
        default = max(self.main_cost / 2, fewest) if self.family.slow else max(self.main_cost, FITS)
        self.budget = budget or Budget(options.budget)
        self.budget.allow(int(default if max_fits is None else max_fits), done=0 if self.exact else self.main_cost)
        # By these a curve whose risk is all but zero still knows what counts as rounding.
        self._scale = {name: curve.setup[name] for name in ("baseline", "typical_risk")}
        self._scale["original_risk"] = risk_scale(curve)
        self._seeds = 0
        self._runs: dict[tuple[int, ...], Run] = {}  # each holds its estimator, whose id therefore stays its own
        self._notes: list[Finding] = []
        self._left_out: list[str] = []

    def allowance(self, most: float = math.inf) -> float:
        """The fits for one experiment, which must leave as many for those that follow."""
        return min(self.budget.fits_left / 2, most)

    def fresh(self, sizes: Any, repeats: float, split: RareSplit | None = None) -> Plan:
        """Draws that nothing has seen yet. Small training sets are tested on no more rows than they need."""
        self._seeds += 1
        seed = int(np.random.SeedSequence([self.main.seed, self._seeds]).generate_state(1)[0])
        repeats = self.main.repeats if self.one_period else int(repeats)
        plan = Plan(self.main.sizes, repeats, seed, 0, split=split).at(sizes)
        return replace(plan, test_rows=max(_FEWEST_TEST_ROWS, plan.rows_drawn))

    def cost(self, plan: Plan, estimator: Any = None, *, inner: int = 1) -> float:
        """The fits that `plan` takes for an estimator that makes `inner` fits of its own."""
        estimator = self.estimator if estimator is None else estimator
        if (key := (id(estimator), *plan.sizes.tolist())) not in self._runs:
            view, options = PlannedSource(self.source, plan, self.budget), self._options(None, plan.times(2))
            with one_thread():
                self._runs[key] = prepare([estimator], view, plan.sizes, [self.loss], options)
        return plan.repeats * fits_per_repeat(estimator, plan, self.source, self._runs[key].path.name, inner)

    def within(self, plan: Plan, fits: float, estimator: Any = None) -> Plan:
        """`plan`, with fewer repeats if it would take more than `fits`."""
        if self.exact or self.one_period:
            return plan
        affordable = plan.repeats * fits / self.cost(plan, estimator) // 2 * 2
        return plan.times(min(plan.repeats, max(affordable, _FEWEST_REPEATS)))

    def curve(
        self, label: str, plan: Plan, estimator: Any = None, *, source: Source | None = None, loss: Any = None
    ) -> Curve:
        estimator = self.estimator if estimator is None else estimator
        source, loss = source or self.source, self.loss if loss is None else loss
        exact = self.exactly(estimator, source, plan.sizes, loss)
        return exact or self.measure(label, plan, estimator, source=source, losses=[loss])[0]

    def exactly(self, estimator: Any, source: Source, sizes: Ints, loss: Any) -> Curve | None:
        """None unless the main curve is exact too, and the sum leaves twice its cost for what follows."""
        if self.exact and source.support:
            with suppress(ValueError):
                return summed(estimator, source.support, sizes, loss, self.budget.fits_left / 3, self.budget)
        return None

    def measure(
        self,
        label: str,
        plan: Plan,
        estimator: Any,
        *,
        source: Source | None = None,
        losses: Sequence[Any] | None = None,
        inner: int = 1,
    ) -> list[Curve]:
        """One curve per loss. A plan's split knows the rare rows of the lab's own source only."""
        if source not in (None, self.source):
            plan = replace(plan, split=None)
        self.budget.spend(self.cost(plan, estimator, inner=inner))
        view = PlannedSource(source or self.source, plan, self.budget)
        options = self._options(label, plan)
        found = measure([estimator], view, sizes=plan.sizes, losses=losses or [self.loss], options=options)[0]
        return [replace(curve, setup=replace(curve.setup, **self._scale)) for curve in found]

    def _options(self, label: str | None, plan: Plan) -> Options:
        """The checkpoint is the main curve's. Follow-ups follow from that curve, so a resume repeats them."""
        progress = label if label and self.options.progress else False
        changes = {"repeats": plan.repeats, "random_state": plan.seed, "checkpoint": None, "budget": None}
        return replace(self.options, **changes, progress=progress)  # type: ignore[arg-type]

    @cached_property
    def population(self) -> Rows:
        return self.source.population(np.random.default_rng([self.main.seed, 0]))

    def sample(self, rows: Rows, count: int) -> Rows:
        """Up to `count` of these rows, in an order that the seed fixes."""
        return rows.select(np.random.default_rng(self.main.seed).permutation(len(rows))[:count])

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.estimator, self.sample(self.population, _SAMPLE_ROWS), self.main.seed)

    @cached_property
    def columns(self) -> Columns:
        """An exact curve has none to blame: its experiments change the points."""
        rows = self.sample(self.population, _SAMPLE_ROWS)
        return Columns(rows.select(slice(0)) if self.exact else rows)

    @cached_property
    def behind_encoder(self) -> Any:
        return encoded_once([self.estimator], self.source)[0][0]

    @property
    def sees_columns(self) -> bool:
        """Whether the last step gets the source's own columns, at most filled in and scaled."""
        return len(self.columns) > 0 and unwrap(self.behind_encoder)[1] is final_step(self.estimator)

    @cached_property
    def scorer(self) -> Loss:
        return make_loss(self.loss, self.task)

    def answers(self, model: Any, rows: Rows) -> Array:
        """What the loss reads from a fitted model."""
        return ask(model, self.scorer.output, rows.features(), self.task.classes if self.task.classifier else None)

    def loss_of(self, model: Any, rows: Rows, weights: Floats | None = None) -> float:
        """The loss of a fitted model on these rows."""
        weights = np.ones(len(rows)) if weights is None else weights
        answers = self.answers(model, rows)[None]
        return float(self.scorer.score(self.task.encode(rows.y), answers, weights / weights.sum())[0][0])

    def fit(self, rows: Rows, estimator: Any = None) -> Any:
        estimator = self.estimator if estimator is None else estimator
        one = replace(self.main.at([len(rows)]), test_rows=1)
        self.budget.spend(fits_per_repeat(estimator, one, self.source, REFIT.name))

        def fitted(X: Any, y: Any) -> Any:
            fit_rows(model := seeded(estimator, self.main.seed), X, y, groups=rows.groups)
            return model

        return Speller().fit(fitted, rows.features(), rows.y)

    @contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        """An experiment that fails or does not fit costs a note, never the analysis."""
        try:
            with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"), one_thread():
                yield
        except OutOfBudget:
            self._left_out.append(what)
        except Exception as error:
            self.note(f"A follow-up failed ({what}): {shortened(f'{type(error).__name__}: {error}')}.")

    def note(self, sentence: str, severity: Severity = "warning") -> None:
        self._notes.append(Finding("follow-up", sentence, severity))

    def findings(self) -> list[Finding]:
        notes = list(dict.fromkeys(self._notes))
        if (spent := math.ceil(self.budget.spent)) and (self._left_out or spent > _NOTICED * self.budget.max_fits):
            work = f"Follow-ups took the work of {spent:,} of {self.budget.max_fits:,} allowed fits."
            notes.append(Finding("follow-up", work, "detail"))
        if self._left_out:
            limits = "budget or max_fits" if self.budget.seconds else "max_fits"
            left_out = listed(dict.fromkeys(self._left_out), most=5)
            notes.append(Finding("budget", f"Left out to keep to the budget: {left_out}. Raise {limits} to go on."))
        return notes
