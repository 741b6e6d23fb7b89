"""A PyTorch network on the digits table, beside the usual rivals:  python examples/network.py"""

import numpy as np
import torch
from sklearn.datasets import load_digits

import samplewise as sw


def network(X_train, y_train, X_new, seed, epochs=150):
    """The classes are 0 to 9, so its outputs are in their sorted order."""
    torch.manual_seed(seed)
    X_train, X_new = (torch.tensor(np.asarray(X) / 16, dtype=torch.float32) for X in (X_train, X_new))
    layers = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.ReLU(), torch.nn.Linear(64, 10))
    optimiser = torch.optim.Adam(layers.parameters(), lr=0.01)
    for _ in range(epochs):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(layers(X_train), torch.tensor(y_train)).backward()
        optimiser.step()
    with torch.no_grad():
        return layers(X_new).softmax(dim=1).numpy()


if __name__ == "__main__":
    X, y = load_digits(return_X_y=True)
    print(sw.analyze(sw.FunctionModel(network), X, y, rivals=True, budget=60, progress=True))
