import math
import subprocess
import sys

import pytest
from scipy import stats

from reportgen.tails import studentized_range_critical, studentized_range_tail, t_tail


@pytest.mark.parametrize("df", [1, 2.5, 12, 300, math.inf])
@pytest.mark.parametrize("means", [3, 20, 200])
def test_the_studentized_range_agrees_with_scipys(means, df):
    for q in (0.3, 3.5, 6):
        assert studentized_range_tail(q, means, df) == pytest.approx(stats.studentized_range.sf(q, means, df), 1e-6)
    critical = studentized_range_critical(0.95, means, df)
    assert stats.studentized_range.sf(critical, means, df) == pytest.approx(0.05, 1e-7)


@pytest.mark.parametrize(("q", "df"), [(0, 5), (2, 5), (40, 5), (12, 1e6), (9, 40)])
def test_the_range_of_two_means_is_a_t_test_far_into_its_tail(q, df):
    assert studentized_range_tail(q, 2, df) == pytest.approx(t_tail(q / math.sqrt(2), df), rel=1e-7, abs=0)


def test_the_commonest_tests_do_not_load_scipy_stats():
    columns = {"y": [1, 4, 2, 8, 5, 7] * 3, "x": list(range(18)), "a": list("pq") * 9, "b": list("uvw") * 6}
    tests = {f"part{i}": {"test": text} for i, text in enumerate(["y ~ a", "y ~ b", "a ~ b", "y ~ x"])}
    spec = {"data": {"columns": columns}, "analyses": tests}
    code = f"import reportgen, sys; reportgen.build({spec!r}); assert 'scipy.stats' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
