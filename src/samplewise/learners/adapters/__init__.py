"""Estimators around code that trains and predicts in one call: a function, or a program."""
