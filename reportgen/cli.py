"""The command line. It only parses, and each command imports what it needs, so that help is instant."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from reportgen.errors import ReportgenError
from reportgen.spec.choices import Format
from reportgen.terminal import announce, print_any_text, print_outcome
from reportgen.version import __version__
from reportgen.workers import read_on_every_core, tune_process

if TYPE_CHECKING:
    from reportgen.spec.job import Job

_FORMATS = click.Choice(get_args(Format), case_sensitive=False)
_PURPOSES = click.Choice(["coursework", "review", "schedule"], case_sensitive=False)
_FILE = click.Path(dir_okay=False, path_type=Path)
_FOLDER = click.Path(file_okay=False, path_type=Path)
_DATA = click.Path(path_type=Path)  # a Parquet table may be a folder
_SUMMARY = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
_overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace files that reportgen did not write, or that were edited."
)
_quiet = click.option("--quiet", "-q", is_flag=True, help="Print only errors.")
_open = click.option("--open", "show", is_flag=True, help="Open the report when it is ready.")


class _Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        print_any_text()
        if args is None:
            # Left to itself on Windows, click would rewrite %%, $name and * in formulas, parameters and patterns.
            args = [os.path.expanduser(a) if a.startswith(("~/", "~\\")) else a for a in sys.argv[1:]]  # noqa: PTH111
        return super().main(args, *others, **options)

    def invoke(self, ctx: click.Context) -> Any:
        tune_process()
        try:
            return super().invoke(ctx)
        except ReportgenError as error:
            click.echo(error, err=True)
            ctx.exit(error.exit_status)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _examples(*lines: str) -> str:
    return "\b\nExamples:\n" + "\n".join(f"  reportgen {line}" for line in lines)


def _settings(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f'"{malformed[0]}" must be NAME=VALUE, as in --set store=7.')
    return dict(pair.split("=", 1) for pair in pairs)


def _spec_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option("--as-of", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="The run date."),
        click.option("--data", type=_DATA, help="Read this file in place of the spec's."),
        click.option("--set", "params", multiple=True, callback=_settings, metavar="NAME=VALUE", help="A parameter."),
        click.argument("spec", type=_FILE),
    ):
        command = decorate(command)
    return command


def _load(spec: Path, params: dict[str, str], data: Path | None, as_of: datetime | None, lenient: bool = False) -> Job:
    from reportgen.spec.load import load

    job = load(spec, params=params, data=data, as_of=as_of.date() if as_of else None, lenient=lenient)
    read_on_every_core()
    return job


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=_examples("init cars.csv --response mpg", "build cars.yaml --open", 'fit cars.csv "mpg ~ weight"'),
)
@click.version_option(__version__, prog_name="reportgen")
def main() -> None:
    """Turn a short YAML spec into a finished statistics report with R's numbers."""


@main.command(epilog=_examples("init cars.csv --response mpg", "init sales.csv --for schedule"))
@click.argument("data", type=_DATA)
@click.option("--response", "-r", metavar="COLUMN", help="The column to explain. Default: the last suitable one.")
@click.option("--for", "purpose", type=_PURPOSES, help="The job. Default: to choose and score a model.")
@click.option("--out", "-o", type=_FILE, help="The spec to write. Default: the data's name with .yaml, here.")
@_quiet
def init(data: Path, response: str | None, purpose: str | None, out: Path | None, quiet: bool) -> None:
    """Write a starter spec for a data file, or a folder of exports."""
    from reportgen.progress import Progress

    with Progress(quiet, f"Looking at {data.name}"):
        from reportgen.starter import write_starter

        spec, plan = write_starter(data, response, out, purpose)
    if not quiet:
        argument = f'"{spec}"' if " " in str(spec) else spec
        if purpose == "schedule" and plan.newest:  # on a later run date, the monitor would find no new rows
            argument = f"{argument} --as-of {next(iter(plan.newest.values()))}"
        click.echo(f"Wrote {spec}, which explains {plan.response}. Next:\n\n  reportgen build {argument} --open")


@main.command(
    epilog=_examples(
        "build cars.yaml",
        "build cars.yaml --format docx --format r --out reports",
        "build weekly.yaml --set region=north --as-of 2026-03-02 --history history",
    )
)
@_spec_options
@click.option("--format", "-f", "formats", type=_FORMATS, multiple=True, help="Default: the spec's, else html and pdf.")
@click.option("--out", "-o", type=_FOLDER, help="Where to write. Default: the spec's folder.")
@click.option("--history", type=_FOLDER, help="Store the results here, and report what changed since the last run.")
@click.option("--workers", type=click.IntRange(1), help="Processes for a batch. Default: one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run a batch on this Dask cluster.")
@click.option("--summary", type=_SUMMARY, help="Write a few lines on the run here: Markdown for .md, stdout for -.")
@click.option("--strict", is_flag=True, help="Also exit with 3 on drift, a serious finding or an estimate that moved.")
@_overwrite
@_open
@_quiet
def build(
    formats: tuple[str, ...],
    out: Path | None,
    history: Path | None,
    workers: int | None,
    scheduler: str | None,
    summary: Path | None,
    strict: bool,
    overwrite: bool,
    show: bool,
    quiet: bool,
    **source: Any,
) -> None:
    """Build the report that a spec describes.

    \b
    Exit status: 0 built; 1 a format could not be written; 2 the spec or the data is at fault;
    3 built, but an expectation, the monitor or a group of a batch failed.
    """
    from reportgen.progress import Progress
    from reportgen.renderer import early_renderer

    with ExitStack() as running:
        running.enter_context(_summarizing_failure(summary, source["spec"]))
        renderer = running.enter_context(early_renderer(formats))
        job = _load(**source)
        wanted = list(dict.fromkeys(formats or job.spec.report.formats))
        if not job.spec.batch:  # which has workers and a progress bar of its own, and leaves only its index
            renderer.warm_up(wanted)
            running.enter_context(Progress(quiet))
        folder = out or source["spec"].parent
        if job.spec.batch or history or scheduler:
            from reportgen.scheduling.run import run

            log = None if quiet else lambda line: click.echo(line, err=True)
            outcome = run(job, wanted, folder, history, scheduler, workers, log, renderer=renderer, overwrite=overwrite)
        else:
            from reportgen import pipeline

            outcome = pipeline.build(job, wanted, folder, renderer=renderer, overwrite=overwrite)
    quiet = quiet or str(summary) == "-"  # stdout is then the summary's alone
    announce(outcome.written[:1] if job.spec.batch else outcome.written, quiet, show)
    status = print_outcome(outcome, quiet=quiet, strict=strict)
    if summary:
        from reportgen.inputs import inputs_of
        from reportgen.scheduling.summary import deliver, summary_of

        deliver(summary_of(job, outcome), summary, [*inputs_of(job), *outcome.written], overwrite)
    if status:
        sys.exit(status)


@contextmanager
def _summarizing_failure(summary: Path | None, spec: Path) -> Iterator[None]:
    """Or last week's summary would be sent again."""
    try:
        yield
    except ReportgenError as error:
        if summary:
            from reportgen.scheduling.summary import deliver

            with suppress(ReportgenError):
                deliver([spec.name, "The run failed.", *str(error).splitlines()], summary, [spec], overwrite=False)
        raise


@main.command(epilog=_examples('fit cars.csv "mpg ~ weight"', 'fit loans.csv "late ~ ." --family binomial --out a.pdf'))
@click.argument("data", type=_DATA)
@click.argument("formula")
@click.option("--family", default="gaussian", help="binomial, poisson and so on. Default: least squares.")
@click.option("--out", "-o", type=_FILE, multiple=True, help="Also write a report, in the format of this file's name.")
@_overwrite
@_open
@_quiet
def fit(data: Path, formula: str, family: str, out: tuple[Path, ...], overwrite: bool, show: bool, quiet: bool) -> None:
    """Fit one model and print R's summary of it."""
    from reportgen.progress import Progress

    with Progress(quiet):
        from reportgen.api import build

        read_on_every_core()
        report = build({"data": str(data), "models": {"model": {"formula": formula, "family": family}}})
        written = [file for path in out for file in report.save(path, overwrite=overwrite)]
    click.echo(report.summary())
    announce(written, quiet, show)


@main.command(epilog=_examples("check cars.yaml"))
@_spec_options
@_quiet
def check(quiet: bool, **source: Any) -> None:
    """Check a spec against its data, without fitting."""
    from reportgen.progress import Progress

    job = _load(**source)
    with Progress(quiet):
        from reportgen.pipeline import check_all

        datasets = check_all(job)
    if quiet:
        return
    counts = []
    for name, dataset in datasets.items():
        rows, models = dataset.summary, len(dataset.candidates) if job.analyses[name].spec.models else 0
        fitted = f"{models:,} {'model' if models == 1 else 'models'} on " if models else ""
        counts.append((f"\n  {name}: " if name else " ") + f"{fitted}{rows.rows_used:,} of {rows.rows_read:,} rows.")
    click.echo(f"{job.file} is in order:{''.join(counts)}")


@main.command(epilog=_examples("watch cars.yaml --open"))
@_spec_options
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@_open
def watch(port: int, show: bool, **source: Any) -> None:
    """Show the report in a browser, rebuilt on every save."""
    from reportgen.preview.watch import watch

    watch(source["spec"], lambda: _load(**source, lenient=True), port, click.echo, click.launch if show else None)


@main.command(epilog=_examples("diff last-week.json this-week.json"))
@click.argument("before", type=_FILE)
@click.argument("after", type=_FILE)
def diff(before: Path, after: Path) -> None:
    """Say what changed between two results files, in Markdown."""
    from reportgen.scheduling.diff import diff_text

    click.echo(diff_text(before, after))


@main.command(epilog=_examples("verify cars.pdf --data cars.csv"))
@click.argument("report", type=_FILE)
@click.option("--data", type=_DATA, required=True, multiple=True, help="The report's data. Repeat it for each file.")
@click.option("--predict", type=_DATA, multiple=True, help="The new rows that it predicted. Repeat it for each file.")
@click.option("--spec", type=_FILE, help="The spec, for a results file that does not hold its own.")
def verify(report: Path, data: tuple[Path, ...], predict: tuple[Path, ...], spec: Path | None) -> None:
    """Compute the results in a PDF or a JSON file again from the data.

    Exit status: 0 all that was checked agrees; 3 something differs.
    """
    from reportgen.progress import Progress

    with Progress(quiet=False):
        from reportgen.scheduling.verify import verify

        verdict = verify(report, data, predict, spec)
    click.echo(verdict.text)
    sys.exit(0 if verdict.agrees else 3)


@main.command(epilog=_examples("schema > reportgen.schema.json"))
def schema() -> None:
    """Print the spec's JSON Schema, for completion in editors."""
    import json

    from reportgen.spec.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2))


@main.command(epilog=_examples("templates my-templates"))
@click.argument("folder", type=_FOLDER)
def templates(folder: Path) -> None:
    """Copy the page and sentence templates out for editing."""
    from reportgen.output import write_files
    from reportgen.resources import editable_templates

    missing = {name: content for name, content in editable_templates().items() if not (folder / name).exists()}
    write_files(folder, missing)
    click.echo(
        f"Copied {len(missing)} templates to {folder}, and replaced none. "
        "Keep those that you change, and name the folder in the spec as report.templates."
    )
