"""A build replaces its own unedited output, and nothing else."""

import codecs
import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter

import reportgen
from reportgen import seals
from reportgen.errors import InputError, OutputError
from reportgen.output import refuse_overwriting, write_files

SPEC = "data: {columns: {y: [1, 2, 4, 5, 7], x: [1, 2, 3, 4, 6]}}\nmodels: y ~ x\npredict: {columns: {x: [2, 9]}}\n"
TEXTS = ["html", "md", "json", "r", "csv"]
FORMATS = [*TEXTS, "pdf", "docx", "png"]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Each format as its writer finishes it, unsealed, which is how release 0.1.0 wrote it."""
    folder = tmp_path_factory.mktemp("made")
    (folder / "a.yaml").write_text(SPEC)
    report = reportgen.build(folder / "a.yaml")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(seals, "sealed", lambda content, suffix: None)
        for format in FORMATS[:-1]:
            report.save(folder / f"a.{format}")
    return {format: min(folder.glob(f"*.{format}")).read_bytes() for format in FORMATS}


def put(folder, format, content, **options):
    return write_files(folder, {f"a.{format}": content}, [], **options)[0]


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("format", FORMATS)
def test_own_output_is_replaced_after_a_checkout_elsewhere(made, tmp_path, format):
    put(tmp_path / "here", format, made[format])
    path = shutil.copytree(tmp_path / "here", tmp_path / "there") / f"a.{format}"
    assert (path.parent / ".reportgen").exists() == (format == "csv")
    if format in TEXTS:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    refuse_overwriting([path], [])
    assert put(path.parent, format, b"new").read_bytes().startswith(b"new")


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_any_edit_is_kept_and_nothing_is_written(made, tmp_path, format, share):
    path = put(tmp_path, format, made[format])
    content = path.read_bytes()
    place = int(share * len(content))
    path.write_bytes(content[:place] + b"!" + content[place:])
    before = contents(tmp_path)
    with pytest.raises(InputError, match=rf"(?s)a\.{format}: .*--overwrite"):
        write_files(tmp_path, {"b.csv": b"new", path.name: made[format]}, [])
    assert contents(tmp_path) == before
    assert put(tmp_path, format, made[format], overwrite=True).read_bytes() == content


def test_sealed_files_read_as_before(made, tmp_path):
    paths = {format: put(tmp_path, format, made[format]) for format in FORMATS}
    results = json.loads(paths["json"].read_bytes())
    assert results.pop("seal") and results == json.loads(made["json"])
    assert paths["csv"].read_bytes() == made["csv"]
    assert "results.json" in PdfReader(paths["pdf"], strict=True).attachments
    assert docx.Document(paths["docx"]).paragraphs
    with Image.open(paths["png"]) as image:
        image.verify()


def test_a_word_file_saved_or_repacked_is_kept(made, tmp_path):
    path = put(tmp_path, "docx", made["docx"])
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        for entry in old.infolist():
            new.writestr(entry, old.read(entry).replace(b"Summary", b"Abstract"))
    with pytest.raises(InputError):
        refuse_overwriting([path], [])
    document = docx.Document(io.BytesIO(made["docx"]))
    document.add_paragraph("Mine")
    document.save(path)
    with pytest.raises(InputError):
        refuse_overwriting([path], [])


@pytest.mark.parametrize("format", ["html", "pdf", "docx", "json"])
def test_unsealed_output_of_the_first_release_is_replaced(made, tmp_path, format):
    old = b'{\n "format": 1,\n "reportgen": "0.1.0",\n "data": {}\n}\n' if format == "json" else made[format]
    (tmp_path / f"a.{format}").write_bytes(old)
    assert put(tmp_path, format, b"new").read_bytes().startswith(b"new")
    assert (old in contents(tmp_path).values()) == (format in TEXTS)  # an edit of text cannot be ruled out


@pytest.mark.parametrize("incremental", [True, False])
def test_an_unsealed_pdf_that_was_changed_is_kept(made, tmp_path, incremental):
    writer = PdfWriter(io.BytesIO(made["pdf"]), incremental=incremental)
    writer.add_blank_page(100, 100)
    writer.write(tmp_path / "a.pdf")
    with pytest.raises(InputError):
        put(tmp_path, "pdf", made["pdf"])


def test_an_input_is_kept_even_with_the_flag(tmp_path):
    path = put(tmp_path, "csv", b"x\n1\n")
    with pytest.raises(InputError, match="an input"):
        write_files(tmp_path, {"a.csv": b"new"}, [path], overwrite=True)


def test_predictions_without_a_receipt_are_replaced_only_by_the_same(tmp_path):
    path, content = tmp_path / "a.csv", codecs.BOM_UTF8 + b'"row","fit"\n1,2\n'
    path.write_bytes(content)
    refuse_overwriting([path], [])
    with pytest.raises(InputError):
        put(tmp_path, "csv", content + b"2,3\n")
    put(tmp_path, "csv", content)
    assert put(tmp_path, "csv", b"new").read_bytes() == b"new"
    assert len(list((tmp_path / ".reportgen/written/a.csv").iterdir())) == 1


@pytest.mark.parametrize("landed", [False, True])
def test_predictions_stay_ours_if_a_build_stops_at_the_rename(tmp_path, monkeypatch, landed):
    rename = Path.replace

    def stop(draft, target):
        if landed:
            rename(draft, target)
        raise OSError(5, "Input/output error")

    put(tmp_path, "csv", b"first")
    with monkeypatch.context() as patch, pytest.raises(OutputError):
        patch.setattr(Path, "replace", stop)
        put(tmp_path, "csv", b"second")
    assert put(tmp_path, "csv", b"third").read_bytes() == b"third"


@pytest.mark.parametrize("format", ["md", "csv"])
def test_rival_builds_do_not_refuse_each_other(tmp_path, format):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: put(tmp_path, format, b"%d" % number), range(200)))
    assert put(tmp_path, format, b"last").read_bytes().startswith(b"last")


def test_files_for_keeps_are_written_as_given(made, tmp_path):
    write_files(tmp_path, {"a.json": made["json"], "a.css": b"p {}"})
    assert contents(tmp_path) == {Path("a.json"): made["json"], Path("a.css"): b"p {}"}


def test_the_command_keeps_the_specs_own_data(run, tmp_path):
    (tmp_path / "sales.yaml").write_text("data: sales.csv\nmodels: y ~ x\npredict: {columns: {x: [2]}}\n")
    for name in ("sales.csv", "march.csv"):
        (tmp_path / name).write_text("y,x\n1,1\n2,2\n4,3\n5,5\n")
    before = contents(tmp_path)
    done = run("build", "sales.yaml", "--data", "march.csv", "-f", "csv", "-f", "json", cwd=tmp_path)
    assert done.returncode == 2 and "sales.csv" in done.stderr
    assert contents(tmp_path) == before
