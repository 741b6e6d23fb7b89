"""Rows or model? One or more curves on the same draws in, one decision out.

The curves become a `Standing`: which model to use, how the best error should fall, and what stands in the way of an
answer. `advise` sets that against a number of new rows and their price, with no further look at the curves.
"""
