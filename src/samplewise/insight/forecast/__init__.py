"""What more rows will buy, and how many a goal needs.

A curve becomes a `History` (its usable points), then a `Description` (what the networks see), then a `Fan` (forecast
and interval at every size). Both public functions read one fan, and the advice asks the same networks.
"""

from samplewise.insight.forecast.answers import forecast, look_ahead, rows_needed
from samplewise.insight.forecast.results import Backtest, Forecast, RowsNeeded

__all__ = ["Backtest", "Forecast", "RowsNeeded", "forecast", "look_ahead", "rows_needed"]
