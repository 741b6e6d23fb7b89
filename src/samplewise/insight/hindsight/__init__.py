"""What more rows really bought on large tables, for the forecast and the advice to go by.

Curves become `Standings` (their ends on one grid), then features, from which `Lessons` say how the lowest error falls.
"""
