"""Forests and boosting: the same fits as scikit-learn's, without its cost per tree and per node."""
