"""Made-up derivations. RIGHT holds ways to type each; SLIPS turn the first of them wrong."""

RIGHT = {
    "normal_steps": [
        r"""l = -N/2 log(2 pi) - N log(sigma) - sum((x_i - mu)^2) / (2 sigma^2)
dl/dmu = sum(x_i - mu) / sigma^2 = 0
mu_hat = xbar
dl/dsigma = -N/sigma + sum((x_i - mu)^2) / sigma^3 = 0
sigma_hat^2 = sum((x_i - xbar)^2) / N""",
        r"""\ell = \sum_i \log p(x_i)
  = -\frac N2 \ln 2\pi\sigma^2 - \frac{\sum (x_i-\mu)^2}{2\sigma^2}
\frac{\partial\ell}{\partial\mu} = \frac{1}{\sigma^2}\sum_{i=1}^N (x_i - \mu) = 0
so \hat\mu = \frac1N \sum_i x_i
Let S = \sum_i (x_i - \hat\mu)^2. By the variance:
\frac{\partial\ell}{\partial\sigma^2} = -\frac{N}{2\sigma^2} + \frac{S}{2\sigma^4} = 0
\hat\sigma = \sqrt{S/N}""",
    ],
    "rayleigh_steps": [
        r"""l = sum(log(x_i)) - 2N log(sigma) - sum(x_i^2) / (2 sigma^2)
dl/dsigma = -2N/sigma + sum(x_i^2) / sigma^3 = 0
sigma_hat^2 = sum(x_i^2) / (2N)""",
        r"""ℓ(σ) = −2N ln σ − Σxᵢ²/2σ² + C
∂ℓ/∂σ = −2N/σ + Σxᵢ²/σ³ = 0 ⇒ σ̂ = √(Σxᵢ²/2N)""",
    ],
    "special_case_steps": ["c = 2\nc a - 1 = 1\na = 1\ns = sqrt(2) sigma"],
    "generalized_gamma_steps": [
        r"""l = N log(c) - N c a log(s) - N log(Gamma(a)) + (c a - 1) sum(log x_i) - sum((x_i/s)^c)
dl/da = -N c log(s) - N psi(a) + c sum(log x_i) = 0
psi(a) = c mean(log(x_i / s))""",
    ],
    "map_steps": [
        r"""J = sum((x_i - a)^2) / (2 sigma_X^2) + a^2 / (2 sigma_A^2) + C
dJ/da = -N (xbar - a) / sigma_X^2 + a / sigma_A^2 = 0
a_hat = N sigma_A^2 xbar / (N sigma_A^2 + sigma_X^2)""",
        r"""J = np.sum((x - a)**2) / (2 * sigma_x**2) + a**2 / (2 * sigma_a**2) + const
J'(a) = (N*a - np.sum(x)) / σx² + a / σa²
a_map = w * x.mean(), where w = 1 / (1 + sigma_x**2 / (N * sigma_a**2))""",
    ],
    "fisher_steps": [
        r"""d^2 log(p)/dsigma^2 = 2/sigma^2 - 3 x^2/sigma^4
I = -2/sigma^2 + 3 E[x^2]/sigma^4 = 4/sigma^2
SE = sigma / (2 sqrt(N))""",
    ],
    "beta_steps": [
        r"""posterior propto q^(k + alpha - 1) (1 - q)^(N - k + beta - 1)
l = (k + alpha - 1) log(q) + (N - k + beta - 1) log(1 - q) + C
dl/dq = (k + alpha - 1)/q - (N - k + beta - 1)/(1 - q) = 0
q_hat = (k + alpha - 1) / (N + alpha + beta - 2)""",
    ],
}

# Each is the first wrong line, the slip's name, what is typed otherwise, and the milestone lost.
SLIPS: dict[str, list[tuple[int, str, dict[str, str], str]]] = {
    "normal_steps": [
        (5, "N − 1 for N", {"^2) / N": "^2) / (N - 1)"}, "estimate_sigma"),
        (2, "a wrong sign", {"= sum(x_i - mu)": "= -sum(x_i - mu)"}, "slope_mu"),
    ],
    "rayleigh_steps": [
        (1, "a wrong numerical factor", {"2N": "N"}, "log_likelihood"),
        (3, "a wrong power", {"sigma_hat^2": "sigma_hat"}, "estimate"),
    ],
    "special_case_steps": [(4, "a wrong numerical factor", {"sqrt(2) sigma": "2 sigma"}, "scale")],
    "generalized_gamma_steps": [(2, "a wrong count of N", {"N psi": "psi"}, "slope")],
    "map_steps": [
        (3, "a wrong count of N", {"= N sigma_A^2 xbar": "= sigma_A^2 xbar"}, "estimate"),
    ],
    "fisher_steps": [(3, "a wrong numerical factor", {"(2 sqrt": "(4 sqrt"}, "error")],
    "beta_steps": [(3, "a wrong sign", {"/q - (": "/q + ("}, "slope")],
}


def with_slip(name: str, changes: dict[str, str]) -> str:
    text = RIGHT[name][0]
    for old, new in changes.items():
        text = text.replace(old, new)
    return text
