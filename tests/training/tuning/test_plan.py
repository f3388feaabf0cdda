from dataclasses import replace

import msgspec
import pytest

from tests.printed import CHECKPOINT
from tests.training.labelled import labelled
from tokengrid.schema import Schema
from tokengrid.training.generator import generate
from tokengrid.training.labels.dataset import Dataset
from tokengrid.training.labels.schema_file import SchemaFile
from tokengrid.training.tuning import confidence
from tokengrid.training.tuning.plan import make_plan
from tokengrid.training.tuning.start import plan_start

SCHEMA = CHECKPOINT.schema
SAME = plan_start(CHECKPOINT, SchemaFile(SCHEMA), False)


def ticket(number, schema=SCHEMA):
    page = f"Shop{number} Ltd\nTicket T-{number} for your visit\nCharged | {number}.50"
    return labelled(page, {"vendor_name": f"Shop{number} Ltd"}, schema=schema)


def test_a_few_corrections_are_all_learnt_and_keep_the_calibration():
    plan = make_plan(SAME, Dataset([ticket(n) for n in range(30)], [], []))
    assert (len(plan.training), plan.validation) == (30, [])
    assert not confidence.can_fit(plan)


def test_three_documents_to_validate_on_do_not_replace_the_calibration():
    plan = make_plan(SAME, Dataset([ticket(n) for n in range(30)], [], []), validation=0.1)
    assert len(plan.validation) == 3
    assert not confidence.can_fit(plan)


@pytest.mark.parametrize("schema", [SCHEMA, Schema({"vendor_name": "text", "till": "identifier"})])
def test_only_new_fields_get_the_pace_of_pretraining(schema):
    start = plan_start(CHECKPOINT, SchemaFile(schema), False)
    pace = make_plan(start, Dataset([ticket(1, schema)], [], [])).pace
    assert (pace.recipe.learning_rate >= 1e-3) == (pace.pages >= 4000) == (schema != SCHEMA)
    assert (pace.budget(minutes=60, pages=None, spent_s=0).pages == pace.pages) == (
        schema == SCHEMA
    )


def test_unlabelled_pages_of_a_corrected_layout_are_no_anchors_and_witnesses_are_none_either():
    others = [labelled(generate(seed).document, {}, schema=SCHEMA) for seed in range(4)]
    plan = make_plan(SAME, Dataset([ticket(1)], [ticket(2), *others], []))
    assert (plan.anchors, plan.witnesses) == (others[:3], others[3:])


def test_one_label_for_a_file_of_several_invoices_is_left_out_unless_it_names_its_pages():
    invoices = [generate(seed, "en") for seed in range(6)]
    pages = [page for invoice in invoices for page in invoice.document.pages]
    document = msgspec.structs.replace(invoices[0].document, pages=pages)
    batch = labelled(document, {"vendor_name": invoices[0].fields["vendor_name"]}, schema=SCHEMA)
    plan = make_plan(SAME, Dataset([ticket(1), batch], [], []))
    assert len(plan.training) == 1
    assert "another invoice seems to start on page" in plan.warnings[0]
    named = replace(batch, label=replace(batch.label, page_range=(1, len(pages))))
    assert len(make_plan(SAME, Dataset([ticket(1), named], [], [])).training) == 2
