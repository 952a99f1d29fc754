"""Made-up answers to the functions of notebooks 3.7 and 3.8, laid out as in `answers`."""

MEANS = "means = rides.mean(axis=1)\n"
NOISE = "np.sqrt(rides.var(axis=1).mean())"
WEIGHT = "w = sigma_a**2 / (sigma_a**2 + sigma_x**2 / n)\n"
BLEND = "return w * xbar + (1 - w) * m"
COSTS = "costs = [loss(x - guess).mean() for guess in guesses]\n"
SEARCH = "return optimize.minimize(lambda p: {}, [1, 1], method='Nelder-Mead')"
ERRORS = "y - p[0] - p[1] * x"
LOGS = "y * np.log(q) + (1 - y) * np.log(1 - q)"

RIGHT = {
    "learn_prior": [
        f"{MEANS}return means.mean(), means.std(), {NOISE}",
        f"{MEANS}return rides.mean(), means.std(ddof=1), np.std(rides - means[:, None])",
        "means = [np.mean(row) for row in rides]\n"
        "noise = np.mean([np.var(row, ddof=1) for row in rides]) ** 0.5\n"
        "return [np.mean(means), np.std(means), noise]",
    ],
    "shrink": [
        WEIGHT + BLEND,
        "top = n * xbar / sigma_x**2 + m / sigma_a**2\n"
        "return list(top / (n / sigma_x**2 + 1 / sigma_a**2))",
    ],
    "best_guess": [
        f"{COSTS}return guesses[np.argmin(costs)]",
        "return min(guesses, key=lambda guess: loss(x - guess).sum())",
        "return guesses[loss(x[:, None] - guesses).mean(axis=0).argmin()]",
    ],
    "fit_absolute": [
        SEARCH.format(f"np.mean(np.abs({ERRORS}))") + ".x",
        f"b, w = optimize.minimize(lambda p: np.abs({ERRORS}).sum(), [0, 0]).x\nreturn b, w",
        f"return optimize.fmin(lambda p: -stats.laplace.logpdf({ERRORS}).sum(), [5, 3])",
    ],
    "ridge_strength": ["return sigma**2 / tau**2", "return (sigma / tau) ** 2"],
    "cross_entropy": [
        f"return -np.mean({LOGS})",
        "return -np.log(np.where(y == 1, q, 1 - q)).sum() / len(y)",
        f"q = np.clip(q, 1e-12, 1 - 1e-12)\nreturn -np.mean({LOGS})",
        "return -np.mean(y * np.log(q + 1e-9) + (1 - y) * np.log(1 - q + 1e-9))",
    ],
}

WRONG = {
    "learn_prior": [
        (
            "took the spread of rides for that of routes",
            f"return rides.mean(), rides.std(), {NOISE}",
        ),
        (
            "measured the noise about the overall mean",
            f"{MEANS}return means.mean(), means.std(), rides.std()",
        ),
        (
            "averaged standard deviations",
            f"{MEANS}return means.mean(), means.std(), rides.std(axis=1).mean()",
        ),
        ("returned variances", f"{MEANS}return means.mean(), means.var(), {NOISE} ** 2"),
        ("swapped the two sigmas", f"{MEANS}return means.mean(), {NOISE}, means.std()"),
        (
            "used the wrong axis",
            f"{MEANS}return means.mean(), means.std(), {NOISE}".replace("axis=1", "axis=0"),
        ),
    ],
    "shrink": [
        ("shrank towards 0", f"{WEIGHT}return w * xbar"),
        ("ignored the prior", "return xbar"),
        ("forgot N in the weight", WEIGHT.replace(" / n", "") + BLEND),
        ("swapped the two weights", f"{WEIGHT}return (1 - w) * xbar + w * m"),
        ("used σ for σ² in the weight", WEIGHT.replace("**2", "") + BLEND),
        ("swapped the two sigmas", f"sigma_a, sigma_x = sigma_x, sigma_a\n{WEIGHT}{BLEND}"),
    ],
    "best_guess": [
        ("returned the position", f"{COSTS}return np.argmin(costs)"),
        ("returned the loss", f"{COSTS}return min(costs)"),
        ("chose the highest loss", f"{COSTS}return guesses[np.argmax(costs)]"),
        ("flipped the error's sign", "return min(guesses, key=lambda g: loss(g - x).sum())"),
        ("always chose the mean", "return min(guesses, key=lambda g: loss(np.mean(x - g)))"),
    ],
    "fit_absolute": [
        ("minimised the squared error", SEARCH.format(f"np.mean(({ERRORS}) ** 2)") + ".x"),
        ("swapped the results", SEARCH.format(f"np.mean(np.abs({ERRORS}))") + ".x[::-1]"),
        ("returned the optimiser's report", SEARCH.format(f"np.mean(np.abs({ERRORS}))")),
        ("let the loss go negative", SEARCH.format(f"-np.mean(np.abs({ERRORS}))") + ".x"),
        ("averaged before taking the size", SEARCH.format(f"np.abs(np.mean({ERRORS}))") + ".x"),
    ],
    "ridge_strength": [
        ("left out the noise", "return 1 / (2 * tau**2)"),
        ("turned the ratio over", "return tau**2 / sigma**2"),
        ("used σ for σ²", "return sigma / tau"),
        ("kept a factor 2", "return sigma**2 / (2 * tau**2)"),
    ],
    "cross_entropy": [
        ("flipped the sign", f"return np.mean({LOGS})"),
        ("took a sum for a mean", f"return -np.sum({LOGS})"),
        ("left out the rides with y = 0", "return -np.mean(y * np.log(q))"),
        ("swapped the outcomes", f"q = 1 - q\nreturn -np.mean({LOGS})"),
        ("used base-2 logs", f"return -np.mean({LOGS})".replace("log", "log2")),
        ("used the squared error", "return np.mean((y - q) ** 2)"),
        ("let the product underflow", "return -np.log(np.prod(np.where(y, q, 1 - q))) / len(y)"),
    ],
}
