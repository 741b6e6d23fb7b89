"""Rows or model? Several models' curves on the same draws in, one decision out.

The curves become `Standings` (their ends on one grid). Paired gaps say what a switch buys today, and networks
that were fitted in hindsight say what more rows buy with the best model then.
"""

from samplewise.insight.advice.decision import advise
from samplewise.insight.advice.race import can_catch_up
from samplewise.insight.advice.results import Advice, Saving
from samplewise.insight.advice.window import best_history

__all__ = ["Advice", "Saving", "advise", "best_history", "can_catch_up"]
