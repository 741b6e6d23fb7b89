"""Our estimators, and the models that the command line knows by name."""
