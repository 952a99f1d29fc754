"""`helpers.fit` against SciPy's generic fit of the generalized gamma, side by side."""

import statistics
import time
import timeit
import tracemalloc
from functools import partial

import numpy as np
from scipy import stats

import helpers


def median_seconds(function: partial, repeats: int) -> float:
    return statistics.median(timeit.repeat(function, number=1, repeat=repeats))


def main() -> None:
    random, rides = np.random.default_rng(7), helpers.load_durations()
    print("Data               N   SciPy, s   ours, ms   ratio   gain in likelihood   copies of x")
    for size in (200, 5000, 80_000, 1_000_000):
        samples = {
            "taxi": random.choice(rides, size, replace=size > len(rides)),
            "continuous": stats.gengamma.rvs(2.5, 1.3, scale=7, size=size, random_state=random),
        }
        for name, x in samples.items():
            generic = partial(stats.gengamma.fit, x, floc=0)
            special = partial(helpers.fit, "generalized_gamma", x)
            theirs = median_seconds(generic, 7 if size <= 5000 else 1)
            ours = median_seconds(special, 7)
            tracemalloc.start()
            fitted = special()
            copies = tracemalloc.get_traced_memory()[1] / x.nbytes
            tracemalloc.stop()
            gain = fitted.logpdf(x).mean() - stats.gengamma.logpdf(x, *generic()).mean()
            print(
                f"{name:10}{size:10,}{theirs:11.3f}{1000 * ours:11.2f}"
                f"{theirs / ours:7.0f}x{gain:21.1e}{copies:14.1f}"
            )

    train, started = helpers.train_test_split(rides)[0], time.perf_counter()
    for _ in range(200):
        helpers.fit("generalized_gamma", random.choice(train, len(train)))
    print(f"200 refits of {len(train):,} resampled rides: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
