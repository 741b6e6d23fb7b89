"""Estimated over true variance, beside mlxtend's bootstrap: make benchmark-variance"""

import numpy as np
from mlxtend.evaluate import bias_variance_decomp
from sklearn.base import clone
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

import samplewise as sw

SIZE, TABLES = 100, 100
MODELS = {
    "least squares": sw.LeastSquares(),
    "1-NN": KNeighborsRegressor(1),
    "tree": DecisionTreeRegressor(random_state=0),
}


def draw(n, rng):
    X = rng.normal(size=(n, 10))
    return X, X[:, :3].sum(axis=1) + rng.normal(size=n)


def ratios(model, rng):
    inputs = draw(5000, rng)[0]
    truth = np.var([clone(model).fit(*draw(SIZE, rng)).predict(inputs) for _ in range(1000)], axis=0, ddof=1).mean()
    ours, theirs = [], []
    for seed in range(TABLES):
        ours.append(sw.learning_curve(model, *draw(250, rng), sizes=[SIZE], random_state=seed).variance[0])
        rows = (*draw(SIZE, rng), *draw(150, rng))
        theirs.append(bias_variance_decomp(clone(model), *rows, loss="mse", num_rounds=40, random_seed=seed)[2])
    return np.mean(ours) / truth, np.mean(theirs) / truth


if __name__ == "__main__":
    print("| model | samplewise | mlxtend |\n| --- | --- | --- |")
    for name, model in MODELS.items():
        print("| {} | {:.2f} | {:.2f} |".format(name, *ratios(model, np.random.default_rng(0))), flush=True)
