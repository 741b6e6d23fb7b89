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
        "With r the ratio of the two x, the count k first wins at ⌊k(r + 1)⌋ + 1 rows. Jumps are "
        f"{listed(gaps['1/5'])} rows apart for x(b) = 1/5, and {listed(gaps['1/20'])} for 1/20. The paper's period, "
        f"⌈r + 1⌉, holds only for a whole r: x(b) = 2/5 jumps at {listed(jumps['2/5'][:5])} rows.",
        alt="P(n) jumps evenly only for whole ratios",
    )
