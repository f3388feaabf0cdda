from tests.printed import decode, values


def test_a_name_with_a_form_of_address_gives_way_as_the_vendor():
    result = decode("Norvik~Water{vendor_name=0.6}\nHolder: | Mrs~Ada~Quill{vendor_name=0.95}")
    assert result.fields["vendor_name"].value == "Norvik Water"


def test_a_lone_vat_id_of_the_buyers_country_is_the_buyers_only_where_no_tax_is_charged():
    page = """
        4~Quay~Street,~Cork,~Ireland{vendor_address}
        Thanks
        Bill to
        Ringweg~2,~Graz,~Austria{buyer_address}
        ATU13585627{vendor_tax_id=0.9}
    """
    assert "vendor_tax_id" not in values(decode(page).fields)
    assert values(decode(page).fields)["buyer_tax_id"] == "ATU13585627"
    assert values(decode(page + "20.00{tax}").fields)["vendor_tax_id"] == "ATU13585627"
