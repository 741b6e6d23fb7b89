"""Where the claim for ridge stops."""

import samplewise as sw
from samplewise.gallery.exhibit import GREY, Exhibit, number, panels, shade_rise

LAST = 2_000


def run() -> Exhibit:
    def curve(p_a: float, alpha: float) -> sw.Curve:
        points = sw.Discrete([1, "1/10"], [1, 1], [p_a, 1 - p_a])
        return sw.exact_curve(sw.LeastSquares(alpha, fit_intercept=False), points, sizes=range(1, LAST + 1))

    weak, stronger = curve(0.001, 0.05), curve(0.001, 0.075)
    plain, harmed = curve(0.01, 0), curve(0.01, 0.01)
    (returns,), (caused,) = sw.diagnose(weak).evidence, sw.diagnose(harmed).evidence

    figure, (left, right) = panels(2)
    for alpha, result in ((0.05, weak), (0.075, stronger)):
        left.plot(result.sizes[:250], result.risk[:250], label=f"α = {alpha}")
    left.axvline(40, color=GREY, linestyle="--", label="end of the paper's range")
    left.set(title="The rise returns (p(a) = 0.001)", ylabel="squared error", ylim=(0.087, 0.096))
    for alpha, result in ((0, plain), (0.01, harmed)):
        right.plot(result.sizes[:60], result.risk[:60], label=f"α = {alpha}")
    right.set(title="The penalty causes a rise (p(a) = 0.01)", ylabel="squared error")
    for ax, rise in ((left, returns), (right, caused)):
        shade_rise(ax, rise, "proved rise")

    return Exhibit(
        figure,
        f"Past the paper's range, α = 0.05 rises again from {returns.from_size} rows to {returns.to_size}, by "
        f"{number(returns.height, 2)}. α = 0.075 has {len(sw.diagnose(stronger).rises) or 'no'} rises up to {LAST:,} "
        "rows.",
        "A penalty can also cause a rise, as its hold on the slope weakens. With p(a) = 0.01 the plain curve is "
        f"{sw.diagnose(plain).shape}, yet α = 0.01 climbs from {number(harmed.risk[0])} with one row to "
        f"{number(harmed.risk.max())} with {caused.to_size}.",
        alt="Two ridge curves that rise",
    )
