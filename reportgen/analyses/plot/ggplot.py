"""The same plot in R, with ggplot2."""

from __future__ import annotations

from reportgen.analyses.plot.choices import asks_about_gaps
from reportgen.analyses.plot.figure import picture
from reportgen.analyses.plot.result import Drawing, Mapped, PlotLayout, Plotted
from reportgen.formula import deparse, quote
from reportgen.report.context import Context
from reportgen.report.rscript import data_code, script
from reportgen.report.rscript.code import call, strings, vector
from reportgen.report.rscript.formulas import Rewriter
from reportgen.spec.job import Job
from reportgen.spec.keys.plot import PlotSpec
from reportgen.table import number_text

_SMOOTHERS = {
    "lm": '"lm", formula = y ~ x',
    "loess": '"loess", formula = y ~ x, method.args = list(surface = "direct", statistics = "exact")',
    "spline": '"gam", formula = y ~ s(x), method.args = list(method = "REML")',
    "logistic": '"glm", formula = y ~ x, method.args = list(family = binomial)',
}
_POSITIONS = {"stack": '"stack"', "dodge": 'position_dodge(preserve = "single")', "percent": '"fill"'}
_MARGINS = {
    "ci": "qt({share}, length(y) - 1) * sd(y) / sqrt(length(y))",
    "se": "sd(y) / sqrt(length(y))",
    "sd": "sd(y)",
}


def r_code(job: Job, analysis: Plotted, printed: bool) -> str:
    plot, layout = job.spec.plot, analysis.layout
    assert plot
    figure = picture(Context(analysis, job))
    roles = {"x": layout.x, "y": layout.y, "color": layout.color, "weight": layout.weights}
    roles |= dict(zip(_facets(layout), layout.facets, strict=True))
    roles |= {f"v{number}": column for number, column in enumerate(layout.columns, 1)}
    complete = not asks_about_gaps(mapped.node for mapped in layout.mapped)
    data = ["library(ggplot2)", *data_code(job, analysis.data, printed, complete=complete)]
    frame = _frame({role: mapped for role, mapped in roles.items() if mapped}, analysis)
    if layout.kind == "pairs":
        labels = strings(panel.x.label for panel in figure.panels[: figure.columns] if panel)
        columns = f"shown[{strings(f'v{number + 1}' for number in range(figure.columns))}]"
        color, log = "shown$color" if layout.color else None, '"xy"' if plot.log else None
        return script(data, frame, [call("pairs", columns, labels=labels, col=color, log=log)])

    first = figure.panels[0]
    assert first
    sideways = layout.kind != "qq" and bool(first.y.categories)
    x, y = (first.y, first.x) if sideways else (first.x, first.y)
    filled = "fill" if layout.kind in ("histogram", "density", "bar", "box") else "color"
    mapping = {"x": '""'} | {role: role for role in ("x", "y", "weight") if roles[role]}
    if layout.kind == "qq":
        mapping = {"sample": "y"}
    if layout.color:
        mapping[filled] = "color"
    legend = {filled: quote(figure.legend_title)} if layout.color else {}
    parts = [call("ggplot", "shown", call("aes", **mapping))]
    parts += _geoms(plot, layout, analysis.drawing, analysis.confidence)
    parts += [f"scale_{axis}_log10()" for axis, mapped in (("x", layout.x), ("y", layout.y)) if mapped and mapped.log]
    if analysis.drawing.position == "percent":
        parts.append("scale_y_continuous(labels = scales::percent)")
    if layout.facets:
        scales = '"free"' if plot.free_scales else None
        wrapped = call("facet_wrap", "~facet1", ncol=str(figure.columns), scales=scales)
        parts.append("facet_grid(facet1 ~ facet2)" if layout.facets[1:] else wrapped)
    if sideways:
        parts += ["scale_x_discrete(limits = rev)", "coord_flip()"]
    parts += [call("labs", x=quote(x.label), y=quote(y.label), **legend), "theme_bw()"]
    lines = [f"figure <- {parts[0]} +", *(f"  {part} +" for part in parts[1:-1]), f"  {parts[-1]}", "print(figure)"]
    lines += ["# The report's prediction band is not repeated here."] if plot.prediction_band else []
    return script(data, frame, lines)


def _frame(roles: dict[str, Mapped], analysis: Plotted) -> list[str]:
    """The definition of `shown`, which has a column for each role."""
    rewrite = Rewriter("d", {variable.name: variable.kind for variable in analysis.data.variables}, replays=False)
    values = (f"{role} = {deparse(rewrite(mapped.node, term=False))}" for role, mapped in roles.items())
    lines = [f"shown <- with(d, {call('data.frame', *values)})"]
    conditions = []
    for role, mapped in roles.items():
        column = f"shown${role}"
        if mapped.kind == "ranges":
            ends = vector(["-Inf", *map(number_text, mapped.breaks), "Inf"])
            lines.append(f"{column} <- cut(as.numeric({column}), {ends}, {strings(mapped.labels)}, right = FALSE)")
        elif mapped.kind == "events":
            lines.append(f"{column} <- as.numeric({column} == {quote(mapped.levels[1])})")
        elif mapped.kind == "groups":
            labels = [strings(mapped.labels)] if mapped.labels != mapped.levels else []
            lines.append(f"{column} <- {call('factor', f'as.character({column})', strings(mapped.levels), *labels)}")
        if "undefined" in analysis.plot.lost:
            conditions.append(f"is.finite({role})")
        if mapped.log or role == "weight":
            conditions.append(f"{role} > 0")
    return [*lines, f"shown <- subset(shown, {' & '.join(conditions)})"] if analysis.plot.lost else lines


def _geoms(plot: PlotSpec, layout: PlotLayout, drawing: Drawing, confidence: float) -> list[str]:
    match layout.kind:
        case "histogram" | "bar":
            return [_bars(layout, drawing, quote(plot.closed))]
        case "density":
            return ["geom_density(alpha = 0.3)"]
        case "box" if drawing.points == "rows":
            dodged = "position_jitterdodge(0.2)" if layout.color else "position_jitter(0.15, 0)"
            return ["geom_boxplot(outlier.shape = NA)", f"geom_point(position = {dodged}, alpha = 0.5)"]
        case "box":
            return ["geom_boxplot()"]
        case "means":
            margin = _MARGINS[plot.error_bars].format(share=number_text((1 + confidence) / 2))
            ends = f"fun.min = function(y) mean(y) - {margin}, fun.max = function(y) mean(y) + {margin}"
            line = 'stat_summary(aes(group = color), fun = mean, geom = "line", position = position_dodge(0.4))'
            points = f"stat_summary(fun = mean, {ends}, position = position_dodge(0.4))"
            return [points, line] if layout.colors_differ_from_x else [points]
        case "line":
            group = "aes(group = color)" if layout.color else "aes(group = 1)"
            if drawing.summary is None:
                return [f"geom_line({group})"]
            return [f"geom_line({group}, data = {_summarized(layout, drawing)})"]
        case "qq":
            return ["stat_qq()", "stat_qq_line()"]
    width, height = (f"{reach:.3g}" for reach in drawing.jitter)
    points = f"geom_jitter(width = {width}, height = {height})" if any(drawing.jitter) else "geom_point()"
    if drawing.method is None:
        return [points]
    shared = 'aes(group = 1), color = "grey30", ' if layout.color and layout.color.kind == "ranges" else ""
    band = f"level = {number_text(confidence)}" if plot.band else "se = FALSE"
    return [points, f"geom_smooth({shared}method = {_SMOOTHERS[drawing.method]}, {band})"]


def _bars(layout: PlotLayout, drawing: Drawing, closed: str) -> str:
    assert drawing.position
    position, mapping = _POSITIONS[drawing.position], []
    if drawing.position == "percent" and not layout.colors_differ_from_x:
        position, mapping = '"stack"', ["aes(y = after_stat(count / ave(count, PANEL, FUN = sum)))"]
    if drawing.edges is not None:
        first, last = (number_text(edge) for edge in drawing.edges[[0, -1]])
        breaks = f"seq({first}, {last}, length.out = {len(drawing.edges)})"
        breaks = f"10^{breaks}" if layout.x and layout.x.log else breaks
        breaks = f'as.Date({breaks}, "1970-01-01")' if layout.x and layout.x.kind == "date" else breaks
        return call("geom_histogram", *mapping, breaks=breaks, closed=closed, position=position, color='"white"')
    if layout.y is None:
        return call("geom_bar", *mapping, position=position)
    data = _summarized(layout, drawing) if drawing.summary else None
    if mapping:
        total = call("ave", "y", *_facets(layout), FUN="sum")
        return call("geom_col", f"aes(y = y / {total})", data=data)
    return call("geom_col", data=data, position=position)


def _facets(layout: PlotLayout) -> list[str]:
    return [f"facet{number + 1}" for number in range(len(layout.facets))]


def _summarized(layout: PlotLayout, drawing: Drawing) -> str:
    """One row for each x, colour and facet."""
    by = ["x", *(["color"] if layout.color else []), *_facets(layout)]
    value = "log10(y)" if layout.y and layout.y.log else "y"
    if layout.weights:
        sums = f"aggregate(cbind(y = {value} * weight, weight) ~ {' + '.join(by)}, shown, sum)"
        table = f"transform({sums}, y = y / weight)" if drawing.summary == "mean" else sums
    else:
        table = f"aggregate(cbind(y = {value}) ~ {' + '.join(by)}, shown, {drawing.summary})"
    return table if value == "y" else f"transform({table}, y = 10^y)"
