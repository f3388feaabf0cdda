import json

import msgspec
import pytest

from tokengrid import Extractor
from tokengrid.cli import calibrate
from tokengrid.errors import CheckpointError
from tokengrid.training.generator import generate

EXAMPLES = [generate(seed, "en") for seed in range(30)]


def test_a_field_that_is_often_wrong_gets_a_lower_confidence_and_the_same_value(tmp_path):
    for folder in ("documents", "labels"):
        (tmp_path / folder).mkdir()
    for at, example in enumerate(EXAMPLES):
        fields = {name: [value] for name, value in example.fields.items()}
        fields["invoice_date"] = ["1999-01-01"]
        (tmp_path / f"documents/{at}.json").write_bytes(msgspec.json.encode(example.document))
        (tmp_path / f"labels/{at}.json").write_text(json.dumps({"fields": fields}))
    calibrate.run([tmp_path], tmp_path / "model")

    [before], [after] = (
        Extractor(model).extract_file("examples/document.json")
        for model in ("default", tmp_path / "model")
    )
    assert after.fields["invoice_date"].value == before.fields["invoice_date"].value
    assert after.fields["invoice_date"].confidence < 0.5 < after.fields["total"].confidence
    assert "low_confidence:invoice_date" in after.review_reasons
    with pytest.raises(CheckpointError, match="exists already"):
        calibrate.run([tmp_path], tmp_path / "model")
