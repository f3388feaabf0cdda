from tokengrid.schema import BACKGROUND, DEFAULT_SCHEMA, Role, Schema


def test_the_default_schema_has_a_tag_for_every_role():
    assert DEFAULT_SCHEMA.tags == (BACKGROUND, *Role)
    assert len(DEFAULT_SCHEMA.roles) == len(DEFAULT_SCHEMA.tags) - 1


def test_a_role_comes_from_the_name_or_the_like_where_the_kind_fits():
    schema = Schema(
        {"supplier": "text", "total": "text", "tax": "amount", "code": "identifier"},
        {"sum": "amount"},
        likes={"supplier": "vendor_name", "code": "iban", "item.sum": "item.amount"},
    )
    assert schema.names == {Role.VENDOR_NAME: "supplier", Role.TAX: "tax", Role.ITEM_AMOUNT: "sum"}


def test_a_like_does_not_take_the_role_of_a_field_that_has_its_name():
    schema = Schema({"ordered": "date", "invoice_date": "date"}, likes={"ordered": "invoice_date"})
    assert schema.roles == {"invoice_date": Role.INVOICE_DATE}
