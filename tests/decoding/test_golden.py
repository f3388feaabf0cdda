"""Whole results, to the last box and confidence.

After a change that is meant, write them anew with `python -m tests.decoding.test_golden`.
"""

from pathlib import Path

import msgspec
import pytest

from tests.decoding import invoices
from tests.printed import decode
from tokengrid.decoding.review import recheck
from tokengrid.result import parse_outcome

GOLDEN = Path(__file__).with_name("golden.jsonl")
PAGES = [invoices.PLAIN, invoices.TWO_RATES, invoices.WITHHELD, invoices.CREDIT]


@pytest.mark.parametrize("at", range(len(PAGES)))
def test_a_result_is_the_stored_one_and_a_second_review_changes_nothing(at):
    stored = parse_outcome(GOLDEN.read_bytes().splitlines()[at])
    assert decode(PAGES[at]) == stored == recheck(stored)
    assert not stored.needs_review


if __name__ == "__main__":
    GOLDEN.write_bytes(msgspec.json.Encoder().encode_lines([decode(page) for page in PAGES]))
