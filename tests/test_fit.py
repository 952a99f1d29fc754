import tracemalloc

import numpy as np
import pytest
from scipy import stats

import helpers


@pytest.mark.parametrize(
    ("model", "parameters", "score"),
    [
        ("normal", [11.804674, 7.473017], -3.430237),
        ("rayleigh", [9.879178], -3.314044),
        ("lognormal", [0.665434, 9.648618], -3.278438),
        ("gamma", [2.633914, 4.481800], -3.264220),
        ("generalized_gamma", [5.0355, 0.70374, 1.1225], -3.261856),
    ],
)
def test_the_fits_of_all_rides(model, parameters, score):
    rides = helpers.load_durations()
    fitted = helpers.fit(model, rides)
    assert [*fitted.args, *fitted.kwds.values()] == pytest.approx(parameters, rel=2e-5)
    assert fitted.logpdf(rides).mean() == pytest.approx(score, abs=1e-6)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(100))
def test_the_generalized_gamma_is_never_worse_than_scipys(seed):
    random = np.random.default_rng(seed)
    size, scale = random.choice([3, 5, 20, 200, 2000]), 10 ** random.uniform(-6, 6)
    a, c = 10 ** random.uniform(-0.7, 2), random.choice([-1, 1]) * 10 ** random.uniform(-0.5, 1)
    x = scale * [
        stats.gengamma.rvs(a, c, size=size, random_state=random),
        random.lognormal(0, 10 ** random.uniform(-3, 0.5), size),  # the limit as c goes to 0
        random.uniform(1, 2, size),  # the limit as c goes to infinity
        np.exp(random.normal(0, 0.3, size) + 3 * (random.random(size) < 0.3)),  # two humps
    ][seed % 4]  # fmt: skip
    ours = helpers.fit("generalized_gamma", x).logpdf(x).mean()
    assert np.isfinite(ours)
    assert ours >= stats.gengamma.logpdf(x, *stats.gengamma.fit(x, floc=0)).mean() - 1e-7


def test_exactly_log_normal_data_give_a_usable_distribution():
    x = stats.lognorm.ppf((np.arange(1000) + 0.5) / 1000, 0.6, scale=9)
    fitted = helpers.fit("generalized_gamma", x)
    assert fitted.logpdf(x).mean() >= helpers.fit("lognormal", x).logpdf(x).mean() - 1e-4
    assert fitted.median() == pytest.approx(9, rel=0.01)


def test_memory_stays_within_a_few_copies():
    x = helpers.load_durations()
    helpers.fit("generalized_gamma", x[:10])
    tracemalloc.start()
    helpers.fit("generalized_gamma", x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * x.nbytes


@pytest.mark.parametrize(
    ("model", "x", "cause"),
    [
        ("gamma", [1, 0, 2], "zeros"),
        ("generalized_gamma", [1, -1, 2], "negative"),
        ("normal", [1, np.nan], "NaN"),
        ("rayleigh", [1, np.inf], "infinity"),
        ("generalized_gamma", [1, 2], "Too few"),
        ("normal", [], "Too few"),
        ("lognormal", [2, 2, 2], "constant"),
        ("normal", [[1, 2], [3, 4]], "one-dimensional"),
        ("cauchy", [1, 2, 3], "Unknown model"),
    ],
)
def test_bad_input_is_named(model, x, cause):
    with pytest.raises(ValueError, match=cause):
        helpers.fit(model, x)
