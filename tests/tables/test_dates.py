import pandas as pd

from unitmech.tables.dates import parse_dates


def test_a_time_with_no_zone_does_not_take_its_neighbours():
    cells = pd.Series(["2024-03-01T10:00:00+05:00", "2024-03-02 10:00", "2024-03-03"])
    expected = ["2024-03-01 05:00", "2024-03-02 10:00", "2024-03-03 00:00"]
    assert list(parse_dates(cells, None, "when")) == list(pd.to_datetime(expected))
