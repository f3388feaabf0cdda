"""OASIS UBL 2, the syntax of Peppol and of most XRechnung files."""

from tokengrid.readers.einvoice.syntax import Group, Paths, Syntax
from tokengrid.schema import Role

_VENDOR = "AccountingSupplierParty/Party"
_BUYER = "AccountingCustomerParty/Party"
_SUMS = "LegalMonetaryTotal"
# A second tax total may give the tax in the currency of the vendor's accounts.
_TAX = "TaxTotal[TaxAmount/@currencyID = ../DocumentCurrencyCode or count(../TaxTotal) = 1]"
_EXTRA = {"is_charge": ("ChargeIndicator",), "amount": ("Amount",)}


def _name(party: str) -> Paths:
    return f"{party}/PartyLegalEntity/RegistrationName", f"{party}/PartyName/Name"


def _tax_id(party: str) -> Paths:
    scheme = f"{party}/PartyTaxScheme"
    return f"{scheme}[TaxScheme/ID = 'VAT']/CompanyID", f"{scheme}/CompanyID"


UBL = Syntax(
    type_code=("InvoiceTypeCode", "CreditNoteTypeCode"),
    fields={
        Role.INVOICE_NUMBER: ("ID",),
        Role.INVOICE_DATE: ("IssueDate",),
        Role.DUE_DATE: ("DueDate", "PaymentMeans/PaymentDueDate", "PaymentTerms/PaymentDueDate"),
        Role.DELIVERY_DATE: ("Delivery/ActualDeliveryDate",),
        # UBL demands an order number beside the vendor's own; "NA" stands in for none.
        Role.PURCHASE_ORDER: ("OrderReference/ID[. != 'NA']",),
        Role.CUSTOMER_NUMBER: (
            "AccountingCustomerParty/SupplierAssignedAccountID",
            f"{_BUYER}/PartyIdentification/ID[not(@schemeID)]",
        ),
        Role.PAYMENT_REFERENCE: ("PaymentMeans/PaymentID",),
        Role.PAYMENT_TERMS: ("PaymentTerms/Note",),
        Role.VENDOR_NAME: _name(_VENDOR),
        Role.VENDOR_ADDRESS: (f"{_VENDOR}/PostalAddress",),
        Role.VENDOR_TAX_ID: _tax_id(_VENDOR),
        Role.BUYER_NAME: _name(_BUYER),
        Role.BUYER_ADDRESS: (f"{_BUYER}/PostalAddress",),
        Role.BUYER_TAX_ID: _tax_id(_BUYER),
        Role.SHIP_TO_NAME: ("Delivery/DeliveryParty/PartyName/Name",),
        Role.SHIP_TO_ADDRESS: ("Delivery/DeliveryLocation/Address", "Delivery/DeliveryAddress"),
        Role.CURRENCY: ("DocumentCurrencyCode", f"{_SUMS}/PayableAmount/@currencyID"),
        Role.SUBTOTAL: (f"{_SUMS}/TaxExclusiveAmount", f"{_SUMS}/LineExtensionAmount"),
        Role.TAX: (f"{_TAX}/TaxAmount",),
        Role.WITHHOLDING_TAX: ("WithholdingTaxTotal/TaxAmount",),
        Role.TOTAL: (f"{_SUMS}/TaxInclusiveAmount", f"{_SUMS}/PayableAmount"),
        Role.AMOUNT_DUE: (f"{_SUMS}/PayableAmount",),
    },
    period=(("InvoicePeriod/StartDate",), ("InvoicePeriod/EndDate",)),
    address_lines=(
        ("Postbox",),
        ("StreetName", "BuildingNumber"),
        ("AdditionalStreetName",),
        ("AddressLine/Line",),
        ("PostalZone", "CityName"),
        ("CountrySubentity",),
        ("Country/IdentificationCode",),
    ),
    extras=Group("AllowanceCharge", _EXTRA | {"code": ("AllowanceChargeReasonCode",)}),
    extra_sums={
        Role.DISCOUNT: (f"{_SUMS}/AllowanceTotalAmount",),
        Role.FREIGHT: (f"{_SUMS}/ChargeTotalAmount",),
    },
    accounts=Group(
        "PaymentMeans/PayeeFinancialAccount",
        {
            "iban": ("ID",),
            "bic": (
                "FinancialInstitutionBranch/FinancialInstitution/ID",
                "FinancialInstitutionBranch/ID",
            ),
        },
    ),
    debited_iban=("PaymentMeans/PaymentMandate/PayerFinancialAccount/ID",),
    taxes=Group(
        f"{_TAX}/TaxSubtotal",
        {
            "rate": ("TaxCategory/Percent", "Percent"),
            "base": ("TaxableAmount",),
            "amount": ("TaxAmount",),
        },
    ),
    rows=Group(
        "InvoiceLine | CreditNoteLine",
        {
            "description": ("Item/Name", "Item/Description"),
            "product_code": (
                "Item/SellersItemIdentification/ID",
                "Item/StandardItemIdentification/ID",
                "Item/BuyersItemIdentification/ID",
            ),
            "quantity": ("InvoicedQuantity", "CreditedQuantity"),
            "unit": ("InvoicedQuantity/@unitCode", "CreditedQuantity/@unitCode"),
            "unit_price": ("Price/PriceAmount",),
            "base_quantity": ("Price/BaseQuantity",),
            "tax_rate": ("Item/ClassifiedTaxCategory/Percent",),
            "amount": ("LineExtensionAmount",),
        },
    ),
    row_extras=Group("AllowanceCharge", _EXTRA | {"rate": ("MultiplierFactorNumeric",)}),
)
