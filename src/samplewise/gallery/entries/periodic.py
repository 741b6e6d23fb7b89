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
        "Keep the points a = (1, 1) and b = (1/10, 1), draw a one time in ten, and minimise the absolute error. The "
        f"fit now passes through one point or the other: slope {flat.coef:g} with the risk {flat.risk:g}, or the "
        f"steep slope {steep.coef:g} with the risk {steep.risk:g}. The curve is therefore a rescaled copy of P(n), "
        "the chance of the steep slope after n rows.",
        "The fit is a vote in which a row weighs as much as its x. The steep slope wins when b has more than ten "
        "times as many rows as a, that is, when the count of a is below n/11. Counts are whole numbers, so the list "
        "of winning counts stays the same for eleven sizes. All that while, each new row may be one a too many, and "
        "P(n) falls.",
        "Then a count k joins the list. The old counts lose what they always lose, which comes to exactly k/n of the "
        f"newcomer's probability, so the newcomer more than pays for it. At {first.size} rows they lose "
        f"{number(first.lost)}, the count {first.new_count} adds {number(first.added)}, and P(n) leaps from "
        f"{number(first.before)} to {number(first.after)}.",
        f"Since k/n is always below 1, the jumps never stop. They come at {listed(jumps[:3])} rows and so on: "
        f"{len(jumps):,} of them up to {LAST:,} rows, each one proved. The last raises the risk by "
        f"{number(last.risk_change, 2)}, far too little to show in a float.",
        alt="A sawtooth risk, the matching chance of the steep slope, and the gain and loss of each step",
    )
