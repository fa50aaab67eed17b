import pytest

from rlogreg.auditing.judging import verdicts


@pytest.mark.parametrize(
    ("counts", "verdict"),
    [
        ({"identical": 9, "departure": 5}, "identical"),
        ({"identical": 81, "inconclusive": 19}, "equivalent"),
        ({"identical": 80, "inconclusive": 20, "departure": 50}, "inconclusive"),
        ({"identical": 999, "different": 1}, "different"),
        ({"departure": 3}, "inconclusive"),
    ],
)
def test_how_generated_cases_add_up(counts, verdict):
    assert verdicts.of_generated(counts) == verdict
