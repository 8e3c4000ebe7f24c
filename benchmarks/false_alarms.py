"""How often `monitor` raises a false alarm in weekly runs on steady, seasonal data, and how often it catches a fault.

python benchmarks/false_alarms.py [YEARS] [SEED]
"""

import sys
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from reportgen import pipeline
from reportgen.results.monitoring import ALARMS
from reportgen.spec.load import load

FIRST, WEEKS = date(2025, 1, 5), 52
WINDOWS = (56, 365)


def spells(rng, n, correlation, sd):
    return lfilter([sd * np.sqrt(1 - correlation**2)], [1, -correlation], rng.normal(size=n + 50))[50:]


def simulate(rng):
    """Daily rows: °F with seasons and spells, showers, promotions, a few gaps, and errors that are correlated too."""
    days = pd.date_range(FIRST - timedelta(365), FIRST + timedelta(7 * WEEKS))
    n = len(days)
    temperature = 52 - 18 * np.cos(2 * np.pi * (days.day_of_year.to_numpy() - 20) / 365) + spells(rng, n, 0.7, 6)
    rain = (spells(rng, n, 0.4, 1) > 0.3) * rng.gamma(0.8, 6, n)
    promotion, weekend = rng.random(n) < 0.3, days.day_of_week >= 5
    logs = 7 + 0.006 * temperature - 0.01 * rain + 0.18 * promotion + 0.25 * weekend + spells(rng, n, 0.2, 0.06)
    columns = {"temperature": temperature, "rain": np.where(rng.random(n) < 0.02, np.nan, rain)}
    return pd.DataFrame({"date": days, "sales": np.exp(logs), "promotion": promotion, "weekend": weekend, **columns})


def alarms(frame, day, window):
    spec = {
        "data": {"window": {"column": "date", "days": window}},
        "models": "log(sales) ~ temperature + rain + promotion + weekend",
        "monitor": {"column": "date", "days": 7},
    }
    job = load(spec, as_of=day, has_frame=True)
    (analysis,) = pipeline.study_all(job, pipeline.read_all(job, frame)).analyses.values()
    return {finding.code: finding.facts for finding in analysis.findings if finding.code in ALARMS}


def main(years=4, seed=3):
    rng = np.random.default_rng(seed)
    for window in WINDOWS:
        false, caught = Counter(), Counter()
        for _ in range(years):
            frame = simulate(rng)
            for week in range(WEEKS):
                day = FIRST + timedelta(7 * week)
                found = alarms(frame, day, window)
                false.update([*found, *["any"] * bool(found)])
                # The unit switches for the whole of the last week, or in turn for only its last three days.
                days = 3 if week % 2 else 7
                switched = frame.date > pd.Timestamp(day - timedelta(days))
                broken = frame.assign(temperature=frame.temperature.mask(switched, (frame.temperature - 32) / 1.8))
                found = alarms(broken, day, window)
                caught[days] += "temperature" in found.get("drift", {}).get("columns", ())
        runs = years * WEEKS
        print(f"{window}-day window: false alarms in {runs} runs: {dict(false)}")
        for days, count in caught.items():
            print(f"  °C for the last {days} days: named as drift in {count} of {runs // 2}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
