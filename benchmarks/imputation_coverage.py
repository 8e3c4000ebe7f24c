"""How often 95% intervals cover the truth when a confounder is missing at random: python imputation_coverage.py [RUNS]

Whether z is recorded depends on the outcome and on x, so the complete cases are a biased sample.
"""

import sys

import numpy as np
from scipy.special import expit
from threadpoolctl import threadpool_limits

from reportgen.pipeline import read_all, study
from reportgen.spec.load import load

ROWS, IMPUTATIONS, TRUTH = 300, 10, 0.5
MODELS = {
    "linear": {"formula": "y ~ x + z"},
    "logistic": {"formula": "y ~ x + z", "family": "binomial"},
    "cox": {"formula": "Surv(time, y) ~ x + z"},
}


def simulate(kind, rng):
    x = rng.normal(size=ROWS)
    z = 0.5 * x + rng.normal(size=ROWS)
    eta = TRUTH * (x + z)
    lifetime, follow_up = rng.exponential(np.exp(-eta)), rng.exponential(size=ROWS)
    outcomes = {"linear": eta + rng.normal(size=ROWS), "logistic": rng.random(ROWS) < expit(eta)}
    y = outcomes.get(kind, lifetime < follow_up).astype(float)
    z[rng.random(ROWS) < np.where((y > 0) & (x > 0), 0.7, 0.15)] = np.nan
    return {"y": y, "time": np.minimum(lifetime, follow_up), "x": x, "z": z}


def coverage(kind, runs):
    """The shares of runs that cover, for x and z in the complete cases, and then for both after imputation."""
    hits = []
    for run in range(runs):
        columns = {name: values.tolist() for name, values in simulate(kind, np.random.default_rng(run)).items()}
        models = {"main": MODELS[kind] | {"impute": IMPUTATIONS}}
        job = load({"data": {"columns": columns}, "models": models, "evaluation": {"seed": run}})
        model = study(job, read_all(job)[""]).reported
        rows = (*model.coefficients[-2:], *model.imputation.coefficients[-2:])
        hits.append([row.conf_low < TRUTH < row.conf_high for row in rows])
    return np.mean(hits, axis=0)


if __name__ == "__main__":
    print(f"{'':10}complete x, z    imputed x, z")
    with threadpool_limits(1):
        for kind in MODELS:
            shares = coverage(kind, int(sys.argv[1]) if sys.argv[1:] else 150)
            print(f"{kind:10}" + "".join(f"{share:<8.1%}" for share in shares))
