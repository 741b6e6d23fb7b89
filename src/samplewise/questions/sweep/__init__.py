"""Which value of a hyperparameter is best."""
