"""The command that says how many rows a risk model needs, before there are any."""

from argparse import Namespace

import samplewise as sw
from samplewise.cli.results import deliver
from samplewise.cli.values import parse_share


def plan(given: Namespace) -> None:
    typed = {name: getattr(given, name) for name in ("prevalence", "auc", "slope", "assurance")}
    shares = {name: parse_share(text, f"--{name}") for name, text in typed.items() if text is not None}
    deliver(sw.plan(given.features, **shares, random_state=given.seed), given)
