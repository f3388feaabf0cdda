import re
from random import Random

from tests.training.labelled import labelled, words_of
from tokengrid.training.tuning.codes import recoded


def test_a_code_keeps_its_shape_and_no_other_word_changes():
    fields = {"invoice_number": "AB-0123", "total": "12"}
    example = labelled("INVOICE AB-0123\nTotal 12.00", fields).placement.example
    changed = recoded(example, {"invoice_number"}, Random(0))
    title, code, *rest = (text for text, _, _ in words_of(changed))
    assert (title, rest) == ("INVOICE", ["Total", "12.00"])
    assert re.fullmatch(r"[A-Z]{2}-0\d{3}", code)
    assert code != "AB-0123"
