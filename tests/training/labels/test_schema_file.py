import pytest

from tokengrid.errors import CheckpointError
from tokengrid.schema import Schema
from tokengrid.training.labels.schema_file import SchemaFile, read_schema


def test_a_name_maps_to_a_kind_or_to_a_table_of_options(tmp_path):
    (tmp_path / "s.toml").write_text(
        '[fields]\ntotal = "amount"\nshop = { kind = "text", like = "vendor_name" }\n'
        '[line_items.total]\nkind = "amount"\nlike = "amount"\ncolumn = "Sum"\n',
        "utf-8-sig",
    )
    likes = {"shop": "vendor_name", "item.total": "item.amount"}
    assert read_schema(tmp_path / "s.toml") == SchemaFile(
        Schema({"total": "amount", "shop": "text"}, {"total": "amount"}, likes=likes),
        likes=likes,
        columns={"item.total": "Sum"},
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "names nothing"),
        ("[fields\n", "line 1"),
        ('[field]\na = "text"', "unknown field `field`"),
        ('[fields]\na = "money"', "a has the kind 'money'; use text, address"),
        ('[fields]\na = { kind = "text", lik = "b" }', "a takes .* unknown field `lik`"),
        ('[fields]\n"a b" = "text"', "'a b' must be a letter"),
        ('[fields]\nbackground = "text"', "reserved"),
        ('format_version = 2\n[fields]\na = "text"', "only format_version 1"),
    ],
)
def test_a_wrong_schema_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(CheckpointError, match=rf"s\.toml is no schema: .*{cause}"):
        read_schema(tmp_path / "s.toml")
