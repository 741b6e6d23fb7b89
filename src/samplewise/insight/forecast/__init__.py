"""What more rows will buy, and how many a goal needs.

A curve becomes a `History` (its usable points), then a window (the part after any peak, on a fixed grid),
then a `Fan` (forecast and interval at every size). Both public functions read one fan, so they agree.
"""

from samplewise.insight.forecast.answers import forecast, look_ahead, rows_needed
from samplewise.insight.forecast.results import Backtest, Forecast, RowsNeeded

__all__ = ["Backtest", "Forecast", "RowsNeeded", "forecast", "look_ahead", "rows_needed"]
