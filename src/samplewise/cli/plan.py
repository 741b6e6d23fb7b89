"""The command that says how many rows a risk model needs, before there are any."""

from argparse import Namespace
from decimal import Decimal, DecimalException

import samplewise as sw
from samplewise.cli.results import deliver


def plan(given: Namespace) -> None:
    typed = {name: getattr(given, name) for name in ("prevalence", "auc", "slope", "assurance")}
    shares = {name: _share(text, f"--{name}") for name, text in typed.items() if text is not None}
    deliver(sw.plan(given.features, **shares, random_state=given.seed), given)


def _share(text: str, flag: str) -> float:
    """In decimals, since 99.9 / 100 is above 0.999 in floats."""
    try:
        value = Decimal(text.strip().removesuffix("%"))
        return float(value / 100 if text.strip().endswith("%") else value)
    except DecimalException:
        raise ValueError(f"{flag} must be a number such as 0.8 or 80%, not {text!r}.") from None
