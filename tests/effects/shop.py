"""Simulated rows with a column for every kind of term, and ways to read what a report says about them."""

import numpy as np

from reportgen.data import read
from reportgen.document.blocks import Paragraph
from reportgen.document.text import plain
from reportgen.document.walk import walk
from reportgen.pipeline import study
from reportgen.report.context import Context, OnRequest, Teaching
from reportgen.report.meaning import headline
from reportgen.report.sections import model
from tests.conftest import job_for


def rows(n=300, seed=1):
    rng = np.random.default_rng(seed)
    x, z = rng.uniform(1, 9, n).round(2), rng.normal(50, 10, n).round(1)
    g, flag = rng.choice(["a", "b", "c"], n), rng.integers(0, 2, n)
    k, hours = rng.choice([4, 6, 8], n), rng.uniform(1, 5, n).round(1)
    signal = 0.25 * x + 0.04 * (z - 50) + 0.8 * (g == "b") - 0.6 * (g == "c") + 0.7 * flag + 0.15 * k
    return {
        "x": x,
        "z": z,
        "g": g,
        "flag": flag,
        "k": k,
        "hours": hours,
        "day": (np.datetime64("2020-01-01") + (x * 200).astype(int)).astype(str),
        "y": 10 + signal + 0.3 * x * (g == "b") + rng.normal(0, 0.5, n),
        "hill": 30 - (x - 6) ** 2 + 0.1 * z + rng.normal(0, 1, n),
        "won": np.where(rng.random(n) < 1 / (1 + np.exp(2.5 - signal)), "yes", "no"),
        "count": rng.poisson(hours * np.exp(0.4 * signal)),
        "size": rng.gamma(20, 1 / (20 * (1 - 0.12 * signal))),
    }


def context_for(formula, columns=None, *, spec=None, **options):
    job = job_for({"models": {"m": {"formula": formula, **options}}, **(spec or {})}, columns or rows())
    return Context(study(job, read(job)), job)


def answer(context):
    return " ".join(map(plain, headline(context))).replace("\u00a0", " ")


def section(context):
    """The paragraphs of the model section as coursework shows them, one a line."""
    blocks = walk(item.block if isinstance(item, Teaching | OnRequest) else item for item in model.build(context))
    return "\n".join(plain(block.text) for block in blocks if isinstance(block, Paragraph)).replace("\u00a0", " ")


def exhibit(context, id):
    blocks = (item.block if isinstance(item, Teaching | OnRequest) else item for item in model.build(context))
    return next(block for block in blocks if getattr(block, "id", None) == id)


def cells(table):
    return [[plain(cell).replace("\u00a0", " ") for cell in row] for row in table.rows]


def number(text):
    return float(text.replace(",", "").replace("−", "-"))
