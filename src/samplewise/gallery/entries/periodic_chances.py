"""The sawtooth under other probabilities."""

import samplewise as sw
from samplewise.gallery.exhibit import Exhibit, listed, number, panels

SIZES = range(1, 51)


def run() -> Exhibit:
    learner = sw.LeastAbsolute()
    worlds = {p_a: sw.Discrete([1, "1/10"], [1, 1], [p_a, 1 - p_a]) for p_a in (0.05, 0.01, 0.2)}
    probabilities = {
        p_a: [sw.solutions(learner, points, size=size).probability.iloc[-1] for size in SIZES]
        for p_a, points in worlds.items()
    }
    curve = sw.exact_curve(learner, worlds[0.05], sizes=SIZES, loss="absolute")
    flat, steep = sw.solutions(learner, worlds[0.05], size=1, loss="absolute").risk

    figure, ((first, mirror), (rare, common)) = panels(2, rows=2, height=3.1)
    for ax, name, p_a in ((first, "6", 0.05), (rare, "7a", 0.01), (common, "7b", 0.2)):
        ax.plot(SIZES, probabilities[p_a], ".-")
        ax.set(title=f"Figure {name}: P(n) for p(a) = {p_a}", ylabel="chance of the steep slope")
    mirror.plot(SIZES, curve.risk, ".-")
    mirror.set(title="Figure 6: the risk for p(a) = 0.05", ylabel="absolute error")

    drops = curve.sizes[1:][curve.step_signs == -1]
    return Exhibit(
        figure,
        f"With p(a) = 0.05 the steep slope is the better one, at {number(steep)} against {number(flat)}, so the risk "
        f"mirrors P(n): it drops only at {listed(drops)} rows. p(a) sets the trend, and never the places of the "
        f"jumps. After {SIZES[-1]} rows, P(n) is {probabilities[0.01][-1]:.4f} for p(a) = 0.01, and "
        f"{probabilities[0.2][-1]:.4f} for 0.2.",
        alt="P(n) for three probabilities, and a mirrored risk",
    )
