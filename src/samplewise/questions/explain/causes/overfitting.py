"""With more rows the model finds more to fit, and it is noise. The experiment holds the model back."""

from samplewise.core.words import number
from samplewise.questions.explain.case import Case
from samplewise.questions.explain.causes.base import Explanation
from samplewise.questions.explain.remedies.candidates import stronger_penalty
from samplewise.questions.explain.results import Cause


def explain(case: Case) -> Cause | None:
    top = case.points(case.curve)[1]
    if not case.fits_own_rows or (strongest := next(reversed([*stronger_penalty(case)]), None)) is None:
        return None
    if not (curve := case.cure("Holding the model back", strongest.estimator)):
        return None
    training, risk = case.curve.train_risk[top], case.curve.risk[top]
    summary = (
        f"The model starts to fit noise. On the fewest rows it can do little, and so does little harm. At "
        f"{case.ends[1]:,} rows its loss is {number(training)} on its training rows, but {number(risk)} on new ones. "
        f"{case.story}; with {strongest.name} it {case.move(curve)}."
    )
    evidence = case.span | {"training_loss": float(training)}
    return Cause("overfitting", summary, evidence | {"change": strongest.name}, {"held back": curve})


OVERFITTING = Explanation("overfitting", explain, (stronger_penalty,), fallback=True)
