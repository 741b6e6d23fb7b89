"""Brings what earlier releases stored into today's form. `measure/resuming/migrations.py` rebuilds their runs."""

from typing import Any

from samplewise.core.setup import Setup

_CRITICAL = {"leak": "copies the target, or nearly", "trained": "was trained already"}
"""Up to 0.3.0 only a finding's sentence was saved. These words tell the ones that leave no firm answer."""


def upgraded_curve(saved: dict[str, Any]) -> dict[str, Any]:
    """A curve's JSON with every key of today's. The output of `--json` has no evidence or slopes in any release."""
    findings = saved["findings"] if "findings" in saved else [_finding(str(note)) for note in saved["notes"]]
    setup = dict(saved["setup"])
    if own := {name: setup.pop(name) for name in sorted(setup.keys() - Setup().keys())}:
        findings = [*findings, _finding(f"Its setup also held {own}.") | {"severity": "detail", "values": own}]
    return {"segments": {}, "evidence": None, "slopes": None} | saved | {"findings": findings, "setup": setup}


def _finding(sentence: str) -> dict[str, Any]:
    kind = next((kind for kind, words in _CRITICAL.items() if words in sentence), None)
    return {"kind": kind or "note", "sentence": sentence, "severity": "critical" if kind else "warning", "columns": []}
