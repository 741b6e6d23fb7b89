"""The period, and where its formula stops."""

import numpy as np

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, Exhibit, listed, panels

SIZES = range(1, 51)
TITLES = {"1/5": "Figure 8a", "1/20": "Figure 8b", "2/5": "Past the paper"}


def run() -> Exhibit:
    figure, axes = panels(3)
    jumps = {}
    for ax, (x_b, title) in zip(axes, TITLES.items(), strict=True):
        points = sw.Discrete([1, x_b], [1, 1], [0.1, 0.9])
        ledgers = [sw.step_ledger(points, size=size) for size in SIZES[1:]]
        probability = np.array([ledgers[0].before, *(ledger.after for ledger in ledgers)])
        jumps[x_b] = np.array([ledger.size for ledger in ledgers if ledger.new_count])
        ax.plot(SIZES, probability, ".-")
        ax.plot(jumps[x_b], probability[jumps[x_b] - 1], "o", color=COLORS[3], markersize=4, label="jump")
        ax.set(title=f"{title}: x(b) = {x_b}")
    axes[0].set_ylabel("chance of the steep slope")
    axes[2].legend(frameon=False, loc="lower right")

    gaps = {x_b: np.unique(np.diff(sizes)) for x_b, sizes in jumps.items()}
    return Exhibit(
        figure,
        "Let r be the ratio of the two x. The count k first wins at the size ⌊k(r + 1)⌋ + 1. For a whole r the jumps "
        f"are r + 1 apart: {listed(gaps['1/5'])} rows for x(b) = 1/5, and {listed(gaps['1/20'])} for x(b) = 1/20.",
        "The paper rounds r + 1 up to get the period for any r. That does not hold. For x(b) = 2/5, where r + 1 is "
        f"3.5, the first jumps come at {listed(jumps['2/5'][:5])} rows. The gaps alternate between "
        f"{listed(gaps['2/5'])}, and r + 1 is their mean.",
        alt="The chance of the steep slope jumps evenly for two whole ratios, and unevenly for a third",
    )
