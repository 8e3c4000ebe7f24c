"""The benchmarks' data. Each file is made when a job first needs it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd


def curve(rng: np.random.Generator, n: int) -> pd.DataFrame:
    x = rng.uniform(-20, 110, n)
    return pd.DataFrame({"input": x, "output": -900 * x**3 + 130_000 * x**2 - 1e6 * x + rng.normal(0, 2.6e7, n)})


def sites(rng: np.random.Generator, count: int) -> pd.DataFrame:
    return curve(rng, 300 * count).assign(site=np.repeat([f"site{i:03d}" for i in range(count)], 300))


def linear(rng: np.random.Generator, n: int, width: int = 15, levels: int = 8) -> pd.DataFrame:
    columns = {f"x{i + 1}": rng.normal(size=n).round(4) for i in range(width)}
    g = rng.integers(levels, size=n)
    y = sum(rng.normal() * x for x in columns.values()) + 0.8 * g / levels + rng.normal(size=n)
    return pd.DataFrame(
        {**columns, "g": pd.Categorical.from_codes(g, [f"g{i}" for i in range(levels)]), "y": y.round(4)}
    )


def logistic(rng: np.random.Generator, n: int) -> pd.DataFrame:
    frame = linear(rng, n, 20).drop(columns="g")
    return frame.assign(y=(frame.y / 3 > rng.logistic(size=n)).astype(int))


def outcomes(rng: np.random.Generator, n: int) -> pd.DataFrame:
    """A response for every family, and a curve for the splines."""
    frame = linear(rng, n, 5)
    mean = np.exp(0.5 + 0.3 * frame.y / frame.y.std() + 0.3 * np.sin(2 * frame.x1))
    return frame.assign(
        event=(rng.random(n) < mean / (2 + mean)).astype(int),
        count=rng.poisson(mean * rng.gamma(3, 1 / 3, n)),
        amount=(mean * rng.gamma(3, 1 / 3, n) + 0.001).round(4),
        grade=np.digitize(frame.y + rng.logistic(size=n), [-2, 0, 2]) + 1,
        instrument=(frame.x1 + rng.normal(size=n)).round(4),
    )


def students(rng: np.random.Generator, n: int) -> pd.DataFrame:
    hours, sleep = rng.uniform(0, 20, n).round(1), rng.normal(7, 1, n).round(1)
    tutor, school = rng.integers(2, size=n), rng.integers(4, size=n)
    score = (42 + 1.5 * hours + 2 * sleep + 4 * tutor + 2 * school + rng.normal(0, 9, n)).round()
    groups = {"tutor": np.array(["no", "yes"])[tutor], "school": np.array(list("ABCD"))[school]}
    return pd.DataFrame({"hours": hours, "sleep": sleep, **groups, "score": score, "passed": (score > 70).astype(int)})


def panel(rng: np.random.Generator, n: int, each: int = 50) -> pd.DataFrame:
    """About `each` rows a person, who has an intercept and a slope of their own, crossed with places."""
    frame = linear(rng, n, 5).drop(columns="g")
    person, place = rng.integers(n // each, size=n), rng.integers(n // 500, size=n)
    intercepts, slopes, places = rng.normal(size=(3, n))
    y = frame.x1 + intercepts[person] + 0.5 * slopes[person] * frame.x2 + places[place] + rng.normal(size=n)
    return frame.assign(person=person, place=place, y=y.round(3), event=(y > rng.logistic(size=n)).astype(int))


def survival(rng: np.random.Generator, n: int) -> pd.DataFrame:
    frame = linear(rng, n, 5)
    lifetime, follow_up = rng.exponential(np.exp(-0.3 * frame.pop("y"))), rng.exponential(2, n)
    return frame.assign(time=np.ceil(365 * np.minimum(lifetime, follow_up)), status=(lifetime < follow_up).astype(int))


def gaps(rng: np.random.Generator, n: int) -> pd.DataFrame:
    frame = linear(rng, n, 5)
    return frame.assign(**{name: frame[name].mask(rng.random(n) < 0.1) for name in ("x1", "x2", "g")})


def money(rng: np.random.Generator, n: int) -> pd.DataFrame:
    return (50_000 + 5_000 * linear(rng, n, 3).drop(columns="g")).map("${:,.2f}".format)


def sales(rng: np.random.Generator, days: int, shops: int) -> pd.DataFrame:
    """Up to today, so that a monitor finds new rows."""
    dates = pd.date_range(end="today", periods=days).strftime("%Y-%m-%d")
    keys = {"date": pd.Categorical(dates).repeat(shops), "shop": np.tile(np.arange(shops), days)}
    return pd.concat([pd.DataFrame(keys), linear(rng, days * shops, 2).drop(columns="g")], axis=1)


# The number of files in each folder of exports. Each file repeats the last tenth of the one before it.
EXPORTS = {"small-exports": 1_000, "large-exports": 20}
FILES: dict[str, Callable[[np.random.Generator], pd.DataFrame]] = {
    "curve.csv": lambda rng: curve(rng, 300),
    "sites.csv": lambda rng: sites(rng, 24),
    "many-sites.csv": lambda rng: sites(rng, 240),
    "large.csv": lambda rng: linear(rng, 1_000_000),
    "large.parquet": lambda rng: linear(rng, 1_000_000),
    "huge.parquet": lambda rng: linear(rng, 10_000_000),
    "logistic.csv": lambda rng: logistic(rng, 200_000),
    "lasso.csv": lambda rng: linear(rng, 100_000, width=50),
    "wide.csv": lambda rng: linear(rng, 5_000, width=500),
    "levels.csv": lambda rng: linear(rng, 30_000, width=3, levels=300),
    "outcomes.csv": lambda rng: outcomes(rng, 100_000),
    "outcomes.xlsx": lambda rng: outcomes(rng, 100_000),
    "small-exports": lambda rng: sales(rng, 1_000, 50),
    "large-exports": lambda rng: sales(rng, 1_000, 10_000),
    "shops.csv": lambda rng: pd.DataFrame({"shop": range(10_000), "area": rng.integers(50, 500, 10_000)}),
    "medium.csv": lambda rng: outcomes(rng, 5_000),
    "few.csv": lambda rng: outcomes(rng, 1_000),
    "class.csv": lambda rng: students(rng, 400),
    "panel.csv": lambda rng: panel(rng, 100_000),
    "large-panel.csv": lambda rng: panel(rng, 1_000_000, each=20),
    "small-panel.csv": lambda rng: panel(rng, 10_000),
    "survival.csv": lambda rng: survival(rng, 100_000),
    "gaps.csv": lambda rng: gaps(rng, 5_000),
    "money.csv": lambda rng: money(rng, 1_000_000),
    "days.csv": lambda rng: sales(rng, 1_000, 100),
}


def make(name: str, folder: Path, seed: int) -> None:
    path = folder / name
    if not path.exists():
        frame = FILES[name](np.random.default_rng(seed))
        if name in EXPORTS:
            path.mkdir()
            size = len(frame) // EXPORTS[name]
            for start in range(0, len(frame), size):
                frame[max(start - size // 10, 0) : start + size].to_csv(path / f"from-{start}.csv", index=False)
            return
        {".csv": frame.to_csv, ".parquet": frame.to_parquet, ".xlsx": frame.to_excel}[path.suffix](path, index=False)
