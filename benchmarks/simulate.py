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
    )


def sales(rng: np.random.Generator, days: int, shops: int) -> pd.DataFrame:
    dates = pd.date_range("2022-01-03", periods=days).strftime("%Y-%m-%d")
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
