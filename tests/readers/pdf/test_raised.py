import pytest

from tests.readers.drawing import texts, written


def line(source, rise=4):
    """A line of type in which each second part between carets is small and raised."""
    styles = ["/F1 12 Tf 0 Ts", f"/F1 7 Tf {rise} Ts"]
    parts = [f"{styles[n % 2]} ({part}) Tj" for n, part in enumerate(source.split("^"))]
    return written(f"BT 20 100 Td {' '.join(parts)} ET")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("$1,855^59", "$1,855.59"),
        ("$1,234,855^59^ due", "$1,234,855.59 due"),
        ("1.855^59^ EUR", "1.855,59 EUR"),
        ("EUR 1 855^59", "EUR 1 855.59"),
        ("12,50 and 115^20", "12,50 and 115,20"),
        ("-38^40", "-38.40"),
        ("19,^99", "19,99"),
        ("19$^99", "19.99"),
        ("2,400.00^1", "2,400.00"),
        ("2,400.00^12^ due", "2,400.00 due"),
        ("2.400,00^1,2", "2.400,00"),
        (r"2,400.00^\(3\)", "2,400.00"),
        ("2,400.00^a", "2,400.00"),
        (r"2,400.00\262", "2,400.00"),
        ("2,400^1", "2,400"),
        ("Total^1^ 5", "Total 5"),
        ("INV-2041^12", "INV-2041"),
        ("14.03.2025^12", "14.03.2025"),
        ("12 m^2", "12 m2"),
        ("March 1^st", "March 1st"),
        ("N^o^ 7", "No 7"),
    ],
)
def test_raised_cents_join_their_amount_and_footnote_marks_go(read, source, expected):
    assert texts(read(line(source), "never")) == sorted(expected.split())


@pytest.mark.parametrize("rise", [0, 3, 6])
def test_small_cents_are_read_at_any_height(read, rise):
    assert texts(read(line("$115^20", rise))) == ["$115.20"]
