"""Which way a missed curve goes, by its slope in each third of the rows. A parabola would invent a turn at one end."""

from __future__ import annotations

from dataclasses import replace
from itertools import groupby

import numpy as np

from reportgen.arrays import Floats
from reportgen.formula import Call, Name, names_in
from reportgen.models.glm.checks.bends import own_columns
from reportgen.models.glm.checks.evidence import Evidence
from reportgen.models.shifts import is_straight

_CLEAR, _TURNS = 2.5, 2.0  # standard errors, for a change of slope and for each side of a turn
_FINER, _DOUBT = (0.15, 0.33, 0.5, 0.67, 0.85), 1.8  # quantiles, and the standard errors that give a piece a direction
_WAYS = {"peak": [1, -1], "trough": [-1, 1], "rise": [1], "fall": [-1]}
_RIPPLE = 0.15  # of the curve's height
_FEWEST = 5  # rows
_LEVEL, _STEEP = 0.2, 0.5  # of the steepest slope
_LOPSIDED = 0.1  # the lower side's height, against the higher one's


def course(evidence: Evidence, name: str) -> dict[str, object]:
    """The facts `bend`, such as "peak" or "rise_low" (steepest at low values), `flattens`, and where it `turns_at`.

    There are none unless the predictor enters as one rising column, under a link that rises too.
    """
    fit, positions = evidence.fit, evidence.positions(evidence.sample)
    terms = [term for term in fit.design.formula.terms if name in term.columns]
    lower, upper = fit.to_response(np.quantile(fit.linear[positions], [0, 1]))
    alone = [term for term in terms if len(term.variables) == 1]
    if len(alone) != 1 or not lower < upper or not is_straight(fit, name) or fit.table[name].kind != "number":
        return {}
    forms = {node for term in terms for node in term.variables if name in names_in(node)}
    if forms != {Name(name)} and (len(terms) > 1 or forms != {Call("log", (Name(name),))}):
        return {}
    place = int(np.argmax(own_columns(evidence, alone[0])))
    slope = _average_slope(evidence, name) if len(terms) > 1 else np.eye(fit.rank)[place]
    x = evidence.sample_matrix[:, place]
    if (edges := thirds(x)) is None:
        return {}
    found = shape(*_slopes(evidence, place, slope, edges[1:3]), np.diff(edges))
    knots = np.unique(np.quantile(_without_heaps(x), _FINER, method="inverted_cdf"))
    knots = knots[(x.min() < knots) & (knots < x.max())]
    slopes, noise = _slopes(evidence, place, slope, knots)
    rises = slopes * np.diff([edges[0], *knots, edges[-1]])
    large = np.abs(rises) >= _RIPPLE * np.ptp(np.append(0, np.cumsum(rises)))
    directed = large & (np.abs(slopes) > _DOUBT * np.linalg.norm(noise, axis=1))
    if found["bend"] and not _bears_out(found, np.sign(slopes[directed])):
        return {"bend": None}
    if found["bend"] in ("peak", "trough") and len(terms) > 1:
        return {"bend": None}  # each group would turn in a place of its own
    if found["bend"] in ("peak", "trough"):
        heights = np.append(0, np.cumsum(rises[1:-1])) * (1 if found["bend"] == "peak" else -1)
        found["turns_at"] = float(fit.table[name].values[positions][x == knots[heights.argmax()]][0])
    return found


def _bears_out(found: dict[str, object], signs: Floats) -> bool:
    """Whether shorter pieces, of which these have a direction, turn just as often as was found."""
    runs = [sign for sign, _ in groupby(signs.tolist())]
    ways = _WAYS[str(found["bend"]).partition("_")[0]]
    return runs == ways or (len(ways) == 1 and not runs)


def _average_slope(evidence: Evidence, name: str) -> Floats:
    """The weights of the kept coefficients in the mean slope of a number that interacts."""
    rows = evidence.fit.table.take(evidence.positions(evidence.sample))
    moved = rows.assign({name: replace(rows[name], values=rows[name].values + 1)})
    return np.asarray((evidence.fit.design.matrix(moved)[:, evidence.fit.kept] - evidence.sample_matrix).mean(axis=0))


def _slopes(evidence: Evidence, place: int, slope: Floats, knots: Floats) -> tuple[Floats, Floats]:
    """Of the column at `place`, between these knots, and a root of their covariance, (pieces, rows).

    `slope` weighs the kept coefficients to give that of the line.
    """
    fit, root = evidence.fit, evidence.root_weights(evidence.positions(evidence.sample))
    hinges = np.maximum(evidence.sample_matrix[:, [place]] - knots, 0) * (1 if root is None else root[:, None])
    matrix = np.column_stack([evidence.matrix(evidence.sample), hinges])
    norms = np.fmax(np.linalg.norm(matrix, axis=0), 1e-300)
    solver = np.linalg.pinv(matrix / norms) / norms[:, None]
    residual = evidence.residual[evidence.sample]
    # HC3's weights, so that neither one far row nor an uneven spread can make a slope look clear.
    left = (residual - matrix @ (solver @ residual)) / np.fmax(1 - np.sum(matrix * solver.T, axis=1), 1e-3)
    pieces = np.cumsum(np.vstack([slope @ solver[: len(slope)], solver[len(slope) :]]), axis=0)
    return slope @ fit.coefficients[fit.kept] + pieces @ residual, pieces * left


def misfit_at_ends(evidence: Evidence) -> str | None:
    """Whether predictions are too "low" or too "high" at both ends of their range, and the reverse in the middle."""
    fit, positions = evidence.fit, evidence.positions(evidence.sample)
    lower, upper = fit.to_response(np.quantile(fit.linear[positions], [0, 1]))
    fitted, residual = fit.fitted[positions], evidence.residual[evidence.sample]
    low, *middle, high = np.quantile(fitted, [0.15, 0.3, 0.7, 0.85])
    parts = residual[fitted <= low], residual[fitted >= high], -residual[(middle[0] < fitted) & (fitted < middle[1])]
    if not lower < upper or fit.family.link_name == "inverse" or min(map(len, parts)) < _FEWEST:
        return None
    scores = np.array([part.sum() / np.linalg.norm(part) for part in parts])
    return "low" if all(scores > _TURNS) else "high" if all(scores < -_TURNS) else None


def thirds(x: Floats) -> Floats | None:
    """Their four ends, leaving aside the farthest values."""
    edges = np.quantile(_without_heaps(x), [0.02, 1 / 3, 2 / 3, 0.98], method="inverted_cdf")
    return edges if x.min() < edges[1] < edges[2] < x.max() else None


def _without_heaps(x: Floats) -> Floats:
    """Where a third of the rows share an end of the range, as zeros may, only a few of them count towards a piece."""
    ends = (x.min(), x.max())
    if max(np.mean(x == end) for end in ends) < 1 / 3:
        return x
    inner = x[~np.isin(x, ends)]
    return np.concatenate([inner, *(x[x == end][: len(inner) // 8 + 1] for end in ends)])


def shape(slopes: Floats, noise: Floats, widths: Floats) -> dict[str, object]:
    """`noise`, (3, any), is a root of the covariance of the three slopes."""
    clear, heights = np.abs(slopes) > _TURNS * np.linalg.norm(noise, axis=1), np.abs(slopes * widths)[::2]
    if clear[::2].all() and slopes[0] * slopes[2] < 0 and heights.min() >= _LOPSIDED * heights.max():
        return {"bend": "peak" if slopes[0] > 0 else "trough"}
    steepest = int(np.abs(slopes).argmax())
    shares = slopes / slopes[steepest]
    gentlest = 0 if shares[0] < shares[2] else 2
    changes = abs(slopes[steepest] - slopes[gentlest]) > _CLEAR * np.linalg.norm(noise[steepest] - noise[gentlest])
    flattens = bool(shares[gentlest] <= _LEVEL and not (clear[gentlest] and shares[gentlest] < -_LEVEL))
    # Where the middle is steepest, only a level end can be put briefly.
    if not (clear[steepest] and changes) or (steepest == 1 and not (flattens and shares[2 - gentlest] > _STEEP)):
        return {"bend": None}
    way = "rise" if slopes[steepest] > 0 else "fall"
    return {"bend": f"{way}_{'low' if gentlest else 'high'}", "flattens": flattens}
