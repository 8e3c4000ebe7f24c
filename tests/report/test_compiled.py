import os
import subprocess
import sys


def build(folder, cache):
    command = [sys.executable, "-m", "reportgen", "build", "line.yaml", "-f", "md", "--as-of", "2025-01-01"]
    subprocess.run(command, cwd=folder, env={**os.environ, "XDG_CACHE_HOME": str(cache)}, check=True)
    return (folder / "line.md").read_bytes()


def test_the_report_is_the_same_with_kept_passages_and_with_nowhere_to_keep_them(tmp_path):
    (tmp_path / "line.yaml").write_text("data: {columns: {x: [1, 2, 3, 4], y: [2, 1, 5, 4]}}\nmodels: y ~ x\n")
    first = build(tmp_path, tmp_path / "cache")
    assert sys.platform != "linux" or any((tmp_path / "cache" / "reportgen").iterdir())
    assert build(tmp_path, tmp_path / "cache") == first == build(tmp_path, tmp_path / "line.yaml" / "cache")
