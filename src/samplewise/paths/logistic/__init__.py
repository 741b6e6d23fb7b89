"""Logistic regression at every size, each solved from the last, alone or behind mean imputation and a scaler."""
