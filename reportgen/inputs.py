"""The files that a report is made from."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import unquote

from reportgen.data import input_paths
from reportgen.errors import InputError, Key
from reportgen.report.author.assets import texts_of
from reportgen.spec.job import Job


def inputs_of(job: Job) -> list[Path]:
    """What a run must never write over."""
    spec = [job.path(job.file)] if job.file else []
    with job.locating():
        data = (path for own in (job, *job.analyses.values()) for path in input_paths(own))
        return [*spec, *data, *(job.asset(*named) for named in _named_files(job))]


def bundle(job: Job) -> dict[str, bytes]:
    """Each file's content by the name that the spec uses, for a worker on another machine."""
    files = {}
    for name, key in _named_files(job):
        if PureWindowsPath(name).anchor or ".." in PurePosixPath(name).parts:
            raise InputError(f'on a cluster, give "{name}" as a plain path from the spec\'s folder.', key)
        files[name] = job.asset(name, key).read_bytes()
    return files


def _named_files(job: Job) -> Iterator[tuple[str, Key]]:
    report = job.spec.report
    yield from ((name, ("report", key)) for key in ("logo", "css", "bibliography") if (name := getattr(report, key)))
    if folder := job.templates:
        for path in sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file()):
            if path.parts[0] in ("html", "prose", "fonts") or path.parts[0].endswith((".html", ".css")):
                yield f"{report.templates}/{path.as_posix()}", ("report", "templates")
    for text in texts_of(job):
        if text.file:
            yield text.file, text.key
        yield from _images(text.markdown, text.key)


def _images(markdown: str, key: Key) -> Iterator[tuple[str, Key]]:
    if "![" in markdown:
        from reportgen.report.author.syntax import parse

        images = (node for node in parse(markdown).walk() if node.type == "image")
        yield from ((unquote(str(node.attrs["src"])).replace("\\", "/"), key) for node in images)
