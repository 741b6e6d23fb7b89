"""Ridge against the rise."""

import samplewise as sw
from samplewise.gallery.exhibit import COLORS, Exhibit, listed, number, panels

ALPHAS = (0, 0.05, 0.1, 0.25, 0.5)


def run() -> Exhibit:
    points = sw.Discrete([1, "1/10"], [1, 1], [0.001, 0.999])
    models = {alpha: sw.LeastSquares(alpha, fit_intercept=False) for alpha in ALPHAS}
    curves = {alpha: sw.exact_curve(model, points, sizes=range(1, 101)) for alpha, model in models.items()}
    plain, n = curves[0], curves[0].sizes

    figure, ((variance, bias), (risk, zoom)) = panels(2, rows=2, height=3.3)
    for (alpha, curve), color in zip(curves.items(), COLORS, strict=False):
        style = {"color": color, "label": f"α = {alpha}"}
        risk.plot(n[:40], curve.risk[:40], **style)
        if alpha in (0, 0.1):
            variance.plot(n[:40], curve.variance[:40], **style)
            bias.plot(n[:40], curve.bias[:40], **style)
        if alpha <= 0.1:
            zoom.plot(n, curve.risk, **style)
    variance.set(title="Figure 3a: ridge damps the variance", ylabel="variance")
    bias.set(title="Figure 3b: and adds bias", ylabel="bias²", ylim=(0, None))
    risk.set(title="Figure 4a: the risk under five penalties", ylabel="squared error", ylim=(0, None))
    zoom.set(title="Figure 4b: where ridge wins", ylabel="squared error", ylim=(0.085, 0.105))

    falling = [alpha for alpha, curve in curves.items() if (curve.step_signs[:39] == -1).all()]
    wins = {alpha: n[curves[alpha].risk < plain.risk][0] for alpha in (0.05, 0.1)}
    return Exhibit(
        figure,
        "Ridge adds αβ² to the summed loss, so it matters less whether a was drawn. At 40 rows the variance is "
        f"{number(curves[0.1].variance[39], 2)} with α = 0.1, and {number(plain.variance[39], 2)} without. Up to "
        f"there the curves for α = {listed(falling)} fall at every step, but from a bad start: "
        f"{number(curves[0.1].risk[0])} for α = 0.1. Ridge beats no penalty from {wins[0.05]} rows for α = 0.05, and "
        f"from {wins[0.1]} for α = 0.1.",
        alt="Variance, bias and risk under several penalties",
    )
