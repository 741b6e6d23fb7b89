"""The periodic curve."""

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, Exhibit, listed, number, panels

LAST = 100_000


def run() -> Exhibit:
    points, learner = sw.Discrete([1, "1/10"], [1, 1], [0.1, 0.9]), sw.LeastAbsolute()
    curve = sw.exact_curve(learner, points, sizes=range(1, LAST + 1), loss="absolute")
    flat, steep = sw.solutions(learner, points, size=1, loss="absolute").itertuples()
    probability = (curve.risk - flat.risk) / (steep.risk - flat.risk)
    jumps = curve.sizes[1:][curve.step_signs == 1]
    ledgers = [sw.step_ledger(points, size=size) for size in range(2, 41)]
    first, last = (sw.step_ledger(points, size=size) for size in (jumps[0], jumps[-1]))

    figure, (left, middle, right) = panels(3)
    left.plot(curve.sizes[:40], curve.risk[:40], ".-")
    left.set(title="Figure 1b: the risk", ylabel="absolute error")
    middle.plot(curve.sizes[:40], probability[:40], ".-")
    middle.set(title="Figure 5: P(n)", ylabel="chance of the steep slope", ylim=(0, 1))
    sizes = [ledger.size for ledger in ledgers]
    right.bar(sizes, [ledger.added for ledger in ledgers], color=COLORS[3], label="a new count adds")
    right.bar(sizes, [-ledger.lost for ledger in ledgers], color=COLORS[0], label="the old counts lose")
    right.set(title="The ledger of each step", ylabel="change in P(n)", ylim=(None, 0.55))

    return Exhibit(
        figure,
        "Keep a = (1, 1) and b = (1/10, 1), set p(a) = 0.1, and minimise the absolute error. The fit passes through "
        f"one point: slope {flat.coef:g} with risk {flat.risk:g}, or slope {steep.coef:g} with risk {steep.risk:g}. "
        "So the curve follows P(n), the chance of the steep slope. A row votes with the weight of its x, so that "
        "slope wins when the count of a is below n/11.",
        "While the winning counts stay the same, P(n) falls. When a count k joins them, the old ones lose only k/n "
        f"of its probability, so P(n) jumps. At {first.size} rows they lose {number(first.lost)}, the count "
        f"{first.new_count} adds {number(first.added)}, and P(n) goes from {number(first.before)} to "
        f"{number(first.after)}. Jumps come at {listed(jumps[:3])} rows, and never stop: {len(jumps):,} are proved up "
        f"to {LAST:,} rows. The last raises the risk by {number(last.risk_change, 2)}.",
        alt="A sawtooth risk, and each step's gain and loss",
    )
