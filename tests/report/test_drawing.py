import re
from itertools import pairwise

import matplotlib
import pytest

from unitmech.report.charts import GUIDE, Axis, Chart, Series, pen, unsupported, wide_ranging
from unitmech.report.drawing import _drawn, inline, inline_and_pdf


def chart(values):
    x = range(len(values))
    series = [Series("linked", pen(0), x, values, "_$a$"), Series("vertical", GUIDE, [0])]
    return Chart("c", "T", Axis("across"), Axis("upward", log=wide_ranging(values)), series)


def heights(svg):
    """The y axis's ticks, as numbers."""
    ticks = re.findall(r"text-anchor: end[^>]*>([^<>]+)</text>", svg)
    return [float(text.replace("\N{MINUS SIGN}", "-").replace(",", "")) for text in ticks]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values",
    [[0.0], [5.0, 5.0], [1e-17, 3e-16], [0.2, 1.9], [1, 90], [1e-30, 1e30], [-1e200, 1e200],
     [1.000001, 1.000002], [123456.0, 123457.0]],
)  # fmt: skip
def test_any_range_of_values_gets_distinct_rising_ticks(values):
    ticks = heights(inline(chart(values)))
    assert len(ticks) >= 2 and ticks == sorted(set(ticks))


@pytest.mark.parametrize("values", [[0.004, 0.1], [9_000, 600_000], [123456.0, 123457.0]])
def test_long_row_names_leave_the_other_axis_readable(values):
    rows = Axis("world", names=["curves@event_share=0.7@shown=2", "other"])
    across = Axis("the error over that of the best learner", log=wide_ranging(values))
    with _drawn(Chart("c", "T", across, rows, [Series("dots", pen(0), values, [0, 1])])) as drawn:
        figure, (axes,) = drawn[0], drawn[0].axes
        figure.draw_without_rendering()
        low, high = axes.get_xlim()
        shown = [text for text in axes.get_xticklabels() if low <= text.get_position()[0] <= high]
        boxes = [text.get_window_extent() for text in shown]
        assert len(boxes) >= 2 and all(a.x1 < b.x0 for a, b in pairwise(boxes))
        assert axes.xaxis.label.get_window_extent().x1 <= figure.bbox.x1


def test_a_users_own_matplotlib_settings_change_nothing():
    plain = inline_and_pdf(chart([1, 2]))
    with matplotlib.rc_context(
        {"text.usetex": True, "lines.linewidth": 9, "figure.autolayout": True}
    ):
        assert inline_and_pdf(chart([1, 2])) == plain
    assert b"/Type3" not in plain[1]
    assert inline_and_pdf(chart([1, 2]), "development")[1] != plain[1]


def test_a_chart_of_many_seeds_stays_small():
    seeds = range(20_000)
    dots = Series("dots", pen(0), seeds, [seed % 7 for seed in seeds])
    assert len(inline(Chart("c", "T", Axis("seed"), Axis("effect"), [dots]))) < 100_000


def test_shading_reaches_halfway_to_the_supported_points():
    spans = unsupported([0, 1, 2, 3, 4], [False, True, True, False, False], "")
    assert [span.x for span in spans] == [(0, 0.5), (2.5, 4)]
