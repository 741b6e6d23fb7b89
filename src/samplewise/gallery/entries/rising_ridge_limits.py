"""Ridge is no cure in general: a rise can return past the paper's plots, or come from the penalty itself."""

import samplewise as sw
from samplewise.core.words import number
from samplewise.gallery.exhibit import Exhibit
from samplewise.show.style import COLORS, GREY, new_figure

LAST = 2_000


def run() -> Exhibit:
    def curve(p_a: float, alpha: float) -> sw.Curve:
        points = sw.Discrete([1, "1/10"], [1, 1], [p_a, 1 - p_a])
        return sw.exact_curve(sw.LeastSquares(alpha, fit_intercept=False), points, sizes=range(1, LAST + 1))

    weak, stronger = curve(0.001, 0.05), curve(0.001, 0.075)
    plain, harmed = curve(0.01, 0), curve(0.01, 0.01)
    (returns,), (caused,) = sw.diagnose(weak).evidence, sw.diagnose(harmed).evidence

    figure, (left, right) = new_figure(1, 2)
    for alpha, result in ((0.05, weak), (0.075, stronger)):
        left.plot(result.sizes[:250], result.risk[:250], label=f"α = {alpha}")
    left.axvline(40, color=GREY, linestyle="--", label="end of the paper's range")
    left.set(title="The rise returns (p(a) = 0.001)", ylabel="squared error", ylim=(0.087, 0.096))
    for alpha, result in ((0, plain), (0.01, harmed)):
        right.plot(result.sizes[:60], result.risk[:60], label=f"α = {alpha}")
    right.set(title="The penalty causes a rise (p(a) = 0.01)", ylabel="squared error")
    for ax, rise in ((left, returns), (right, caused)):
        ax.axvspan(rise.from_size, rise.to_size, color=COLORS[3], alpha=0.12, lw=0, label="proved rise")
        ax.set_xlabel("training rows")
        ax.legend(frameon=False)

    return Exhibit(
        "Where the claim for ridge stops",
        [
            f"The curve for α = 0.05 falls only as far as {returns.from_size} rows, just past the paper's "
            f"range. It then rises at every step up to {returns.to_size} rows, by "
            f"{number(returns.height, 2)} in all. With α = 0.075 it has "
            f"{len(sw.diagnose(stronger).rises) or 'no'} rises up to {LAST:,} rows.",
            "A penalty can also make a rise. When a is drawn once in a hundred times, the plain curve is "
            f"{sw.diagnose(plain).shape} throughout, yet with α = 0.01 the risk climbs from "
            f"{number(harmed.risk[0])} with one row to {number(harmed.risk.max())} with {caused.to_size}. "
            "The penalty happens to shrink the first fits to near the best slope, and its hold weakens as "
            "rows arrive.",
        ],
        figure,
        "A ridge curve that rises again after 42 rows, and one that rises only because of its penalty",
    )
