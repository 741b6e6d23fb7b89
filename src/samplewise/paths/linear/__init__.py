"""Ridge and least squares at every size, alone or behind mean imputation and a scaler."""
