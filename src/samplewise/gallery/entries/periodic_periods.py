"""The ratio of the two x sets the period, and only a whole ratio gives an even one."""

import numpy as np

import samplewise as sw
from samplewise.core.words import listed
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import COLORS, new_figure

SIZES = range(1, 51)
TITLES = {"1/5": "Figure 8a", "1/20": "Figure 8b", "2/5": "Past the paper"}


def run() -> Exhibit:
    figure, axes = new_figure(1, 3, width=3.8, height=3.4)
    jumps = {}
    for ax, (x_b, title) in zip(axes, TITLES.items(), strict=True):
        points = sw.Discrete([1, x_b], [1, 1], [0.1, 0.9])
        ledgers = [sw.step_ledger(points, size=size) for size in SIZES[1:]]
        probability = np.array([ledgers[0].before, *(ledger.after for ledger in ledgers)])
        jumps[x_b] = np.array([ledger.size for ledger in ledgers if ledger.new_count])
        ax.plot(SIZES, probability, ".-")
        ax.plot(jumps[x_b], probability[jumps[x_b] - 1], "o", color=COLORS[3], markersize=4, label="jump")
        ax.set(title=f"{title}: x(b) = {x_b}", xlabel="training rows")
    axes[0].set_ylabel("chance of the steep slope")
    axes[2].legend(frameon=False, loc="lower right")

    gaps = {x_b: np.unique(np.diff(sizes)) for x_b, sizes in jumps.items()}
    return Exhibit(
        "The period, and where its formula stops",
        [
            "Let r be the ratio of the two x. The count k first wins at the size ⌊k(r + 1)⌋ + 1. For a whole "
            f"r the jumps are r + 1 apart: {listed(gaps['1/5'])} rows for x(b) = 1/5, and "
            f"{listed(gaps['1/20'])} for x(b) = 1/20.",
            "The paper rounds r + 1 up to get the period for any r. That does not hold. For x(b) = 2/5, "
            f"where r + 1 is 3.5, the first jumps come at {listed(jumps['2/5'][:5])} rows. The gaps "
            f"alternate between {listed(gaps['2/5'])}, and r + 1 is their mean.",
        ],
        figure,
        "The chance of the steep slope jumps evenly for two whole ratios, and unevenly for a third",
    )
