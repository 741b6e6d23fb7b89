"""Runs follow-up experiments on one model and source, within a budget of fits and seconds."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from samplewise.core.arrays import Array, Floats, Ints
from samplewise.core.curve import Curve
from samplewise.core.findings import Finding, Severity
from samplewise.core.losses import make_loss, make_task
from samplewise.core.outputs import ask
from samplewise.core.rows import Rows
from samplewise.core.words import listed
from samplewise.insight.moves import risk_scale
from samplewise.insight.shape import matters
from samplewise.learners.encoder import as_the_user_knows, encoder_of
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

_FITS = 30_000  # the default budget for a quick model: about half a minute
# A slow model gets half of what its main curve took, but enough for a cause and a remedy; a costly one for one of them.
_FEWEST_SLOW_FITS, _FEWEST_COSTLY_FITS = 1_500, 200
_FEWEST_TEST_ROWS = 1_000  # on small training sets, the draws vary far more than a test on this many rows
_FEWEST_REPEATS = 10  # five draws, below which a t-interval is too wide to settle anything
_REPEATS_BESIDE_EXACT = 100  # the default on a distribution
_SAMPLE_ROWS = 5_000  # enough to fit scalers, and to meet a value that one row in a thousand has
MANY_ROWS = 2_000  # enough for a fit to stand for its limit


class Lab:
    """`estimator` takes the user's own columns, and so do its remedies. Causes are sought behind its encoder, with
    `model` on `source`. `main` is the plan of the curve that is being followed up.
    """

    def __init__(
        self,
        estimator: Any,
        source: Source,
        loss: Any,
        curve: Curve,
        options: Options,
        budget: Budget | None = None,
        max_fits: int | None = None,
        *,
        default_sizes: bool = False,
    ) -> None:
        (self.model,), self.source = encoded_once([estimator], source)
        loss = (curve.setup.loss or curve.loss) if loss is None else loss
        self.estimator, self.loss, self.options = as_the_user_knows(estimator), loss, options
        self.own_source = source if encoder_of(self.estimator) else self.source
        self.skips_passed_rises = default_sizes and curve.setup.rows is not None
        self.task = make_task(self.model, source.example()[1], [loss], source.positive)
        self.scorer = make_loss(loss, self.task)
        self.family, self.exact = family_of(self.model), curve.method == "exact"
        # With time, the repeats cut the one test period into its blocks, so their number cannot change.
        self.one_period = source.repeats_per_draw == 1
        repeats = curve.setup.repeats or options.repeats or _REPEATS_BESIDE_EXACT
        seed = (options.random_state or 0) if curve.setup.draws_seed is None else curve.setup.draws_seed
        self.main = Plan(curve.sizes, repeats, seed, int(curve.sizes[-1]))
        self.main_cost = repeats * fits_per_repeat(self.model, self.main, self.source, curve.method)
        fewest = _FEWEST_COSTLY_FITS if self.family.costly else _FEWEST_SLOW_FITS
        default = max(self.main_cost / 2, fewest) if self.family.slow else max(self.main_cost, _FITS)
        self.budget = budget or Budget(options.budget)
        self.budget.allow(int(default if max_fits is None else max_fits), done=0 if self.exact else self.main_cost)
        # By these a curve whose risk is all but zero still knows what counts as rounding.
        self._scale = {name: curve.setup[name] for name in ("baseline", "typical_risk")}
        self._scale["original_risk"] = risk_scale(curve)
        self.known: dict[str, Any] = {}  # what one experiment found out for others
        self._seeds = 0
        self._runs: dict[tuple[int, ...], tuple[Any, Run]] = {}  # an estimator that is held keeps its id
        self._notes: list[Finding] = []
        self._left_out: list[str] = []

    def follows(self, curve: Curve, from_size: int, to_size: int) -> bool:
        """Whether a rise between these sizes is worth experiments."""
        return not self.skips_passed_rises or matters(curve, from_size, to_size)

    def allowance(self, most: float = math.inf) -> float:
        """The fits for one experiment, which must leave as many for those that follow."""
        return min(self.budget.fits_left / 2, most)

    def fresh(self, sizes: Any, repeats: float, split: RareSplit | None = None) -> Plan:
        """Draws that nothing has seen yet. Small training sets are tested on no more rows than they need."""
        self._seeds += 1
        seed = int(np.random.SeedSequence([self.main.seed, self._seeds]).generate_state(1)[0])
        plan = Plan(self.main.sizes, int(repeats), seed, 0, split=split).at(sizes)
        return replace(plan, test_rows=max(_FEWEST_TEST_ROWS, plan.rows_drawn))

    def cost(self, plan: Plan, estimator: Any = None, *, inner: int = 1) -> float:
        """The fits that `plan` takes for an estimator that makes `inner` fits of its own."""
        model, source = self.encoded(estimator)
        if (key := (id(estimator), *plan.sizes.tolist())) not in self._runs:
            view, options = PlannedSource(source, plan, self.budget), self._options(None, plan.times(2))
            with one_thread():
                self._runs[key] = estimator, prepare([model], view, plan.sizes, [self.loss], options)
        return plan.repeats * fits_per_repeat(model, plan, source, self._runs[key][1].path.name, inner)

    def encoded(self, estimator: Any) -> tuple[Any, Source]:
        """A model behind its encoder, and its rows. None stands for the lab's own."""
        if encoder_of(estimator) is None:
            return self.model if estimator is None else estimator, self.source
        (model,), source = encoded_once([estimator], self.own_source)
        return model, source

    def within(self, plan: Plan, fits: float, estimator: Any = None) -> Plan:
        """`plan`, with fewer repeats if it would take more than `fits`."""
        if self.exact or self.one_period:
            return plan
        affordable = plan.repeats * fits / self.cost(plan, estimator) // 2 * 2
        return plan.times(min(plan.repeats, max(affordable, _FEWEST_REPEATS)))

    def curve(self, label: str, plan: Plan, estimator: Any = None, **other: Any) -> Curve:
        """Exact if it can be. `other` may hold another `source` or `loss`."""
        return self.exactly(estimator, plan.sizes, **other) or self.measure(label, plan, estimator, **other)

    def measure(
        self, label: str, plan: Plan, estimator: Any = None, source: Any = None, loss: Any = None, inner: int = 1
    ) -> Curve:
        """A plan's split knows the rare rows of the lab's own source only."""
        plan, (model, rows) = replace(plan, split=None) if source else plan, self.encoded(estimator)
        self.budget.spend(self.cost(plan, estimator, inner=inner))
        view, losses = PlannedSource(source or rows, plan, self.budget), [loss or self.loss]
        ((curve,),) = measure([model], view, sizes=plan.sizes, losses=losses, options=self._options(label, plan))
        return replace(curve, setup=replace(curve.setup, **self._scale))

    def exactly(self, estimator: Any, sizes: Ints, source: Source | None = None, loss: Any = None) -> Curve | None:
        """None unless the main curve is exact too, and the sum leaves twice its cost for what follows."""
        if self.exact and (points := (source or self.source).support):
            with suppress(ValueError):
                estimator = self.estimator if estimator is None else estimator
                return summed(estimator, points, sizes, loss or self.loss, self.budget.fits_left / 3, self.budget)
        return None

    def _options(self, label: str | None, plan: Plan) -> Options:
        """The checkpoint is the main curve's. Follow-ups follow from that curve, so a resume repeats them."""
        progress = label if label and self.options.progress else False
        changes = {"repeats": plan.repeats, "random_state": plan.seed, "checkpoint": None, "budget": None}
        return replace(self.options, **changes, progress=progress)  # type: ignore[arg-type]

    @cached_property
    def population(self) -> Rows:
        return self.source.population(np.random.default_rng([self.main.seed, 0]))

    @cached_property
    def frequencies(self) -> Floats:
        """How often each row of the population is drawn."""
        rows = self.population
        return rows.weights if self.source.support and rows.weights is not None else np.full(len(rows), 1 / len(rows))

    def sample(self, rows: Rows, count: int) -> Rows:
        """Up to `count` of these rows, in an order that the seed fixes."""
        return rows.select(np.random.default_rng(self.main.seed).permutation(len(rows))[:count])

    @cached_property
    def inputs(self) -> Inputs:
        return Inputs(self.model, self.sample(self.population, _SAMPLE_ROWS), self.main.seed)

    @cached_property
    def columns(self) -> Columns:
        """An exact curve has none to blame: its experiments change the points."""
        rows = self.sample(self.population, _SAMPLE_ROWS)
        return Columns(rows.select(slice(0)) if self.exact else rows)

    @property
    def sees_columns(self) -> bool:
        """Whether the last step gets the source's own columns, at most filled in and scaled."""
        return len(self.columns) > 0 and unwrap(self.model)[1] is final_step(self.model)

    def answers(self, model: Any, rows: Rows) -> Array:
        """What the loss reads from a fitted model."""
        return ask(model, self.scorer.output, rows.features(), self.task.classes if self.task.classifier else None)

    def loss_of(self, model: Any, rows: Rows, weights: Floats | None = None) -> float:
        """The loss of a fitted model on these rows."""
        weights = np.ones(len(rows)) if weights is None else weights
        answers = self.answers(model, rows)[None]
        return float(self.scorer.score(self.task.encode(rows.y), answers, weights / weights.sum())[0][0])

    def fit(self, rows: Rows, estimator: Any = None) -> Any:
        estimator = self.model if estimator is None else estimator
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
        if spent := math.ceil(self.budget.spent):
            work = f"Follow-ups took the work of {spent:,} of {self.budget.max_fits:,} allowed fits."
            notes.append(Finding("follow-up", work, "detail"))
        if self._left_out:
            limits = "budget or max_fits" if self.budget.seconds else "max_fits"
            left_out = listed(dict.fromkeys(self._left_out), most=5)
            notes.append(Finding("budget", f"Left out to keep to the budget: {left_out}. Raise {limits} to go on."))
        return notes
