"""UN/CEFACT Cross Industry Invoice, the syntax of Factur-X and ZUGFeRD."""

from tokengrid.readers.einvoice.syntax import Group, Paths, Syntax
from tokengrid.schema import Role

# ZUGFeRD 1 has the same structure under older names.
RENAMED_TAGS = {
    "HeaderExchangedDocument": "ExchangedDocument",
    "SpecifiedSupplyChainTradeTransaction": "SupplyChainTradeTransaction",
    "ApplicableSupplyChainTradeAgreement": "ApplicableHeaderTradeAgreement",
    "ApplicableSupplyChainTradeDelivery": "ApplicableHeaderTradeDelivery",
    "ApplicableSupplyChainTradeSettlement": "ApplicableHeaderTradeSettlement",
    "SpecifiedSupplyChainTradeAgreement": "SpecifiedLineTradeAgreement",
    "SpecifiedSupplyChainTradeDelivery": "SpecifiedLineTradeDelivery",
    "SpecifiedSupplyChainTradeSettlement": "SpecifiedLineTradeSettlement",
    "ApplicablePercent": "RateApplicablePercent",
    # It calls the sums of the invoice and of a row alike, so the later names go the other way.
    "SpecifiedTradeSettlementHeaderMonetarySummation": "SpecifiedTradeSettlementMonetarySummation",
    "SpecifiedTradeSettlementLineMonetarySummation": "SpecifiedTradeSettlementMonetarySummation",
}

_AGREEMENT = "SupplyChainTradeTransaction/ApplicableHeaderTradeAgreement"
_DELIVERY = "SupplyChainTradeTransaction/ApplicableHeaderTradeDelivery"
_SETTLEMENT = "SupplyChainTradeTransaction/ApplicableHeaderTradeSettlement"
_VENDOR = f"{_AGREEMENT}/SellerTradeParty"
_BUYER = f"{_AGREEMENT}/BuyerTradeParty"
_ORDER = f"{_AGREEMENT}/BuyerOrderReferencedDocument"
_TERMS = f"{_SETTLEMENT}/SpecifiedTradePaymentTerms"
_MEANS = f"{_SETTLEMENT}/SpecifiedTradeSettlementPaymentMeans"
_PERIOD = f"{_SETTLEMENT}/BillingSpecifiedPeriod"
_SUMS = f"{_SETTLEMENT}/SpecifiedTradeSettlementMonetarySummation"
_PRICE = "SpecifiedLineTradeAgreement/NetPriceProductTradePrice"
_EXTRA = {"is_charge": ("ChargeIndicator",), "amount": ("ActualAmount", "AppliedAmount")}


def _tax_id(party: str) -> Paths:
    registration = f"{party}/SpecifiedTaxRegistration/ID"
    return f"{registration}[@schemeID = 'VA']", registration


CII = Syntax(
    type_code=("ExchangedDocument/TypeCode",),
    fields={
        Role.INVOICE_NUMBER: ("ExchangedDocument/ID",),
        Role.INVOICE_DATE: ("ExchangedDocument/IssueDateTime",),
        Role.DUE_DATE: (f"{_TERMS}/DueDateDateTime",),
        Role.DELIVERY_DATE: (f"{_DELIVERY}/ActualDeliverySupplyChainEvent/OccurrenceDateTime",),
        Role.PURCHASE_ORDER: (f"{_ORDER}/IssuerAssignedID", f"{_ORDER}/ID"),
        Role.CUSTOMER_NUMBER: (f"{_BUYER}/ID",),
        Role.PAYMENT_REFERENCE: (f"{_SETTLEMENT}/PaymentReference",),
        Role.PAYMENT_TERMS: (f"{_TERMS}/Description",),
        Role.VENDOR_NAME: (f"{_VENDOR}/Name",),
        Role.VENDOR_ADDRESS: (f"{_VENDOR}/PostalTradeAddress",),
        Role.VENDOR_TAX_ID: _tax_id(_VENDOR),
        Role.BUYER_NAME: (f"{_BUYER}/Name",),
        Role.BUYER_ADDRESS: (f"{_BUYER}/PostalTradeAddress",),
        Role.BUYER_TAX_ID: _tax_id(_BUYER),
        Role.SHIP_TO_NAME: (f"{_DELIVERY}/ShipToTradeParty/Name",),
        Role.SHIP_TO_ADDRESS: (f"{_DELIVERY}/ShipToTradeParty/PostalTradeAddress",),
        Role.CURRENCY: (f"{_SETTLEMENT}/InvoiceCurrencyCode",),
        Role.SUBTOTAL: (f"{_SUMS}/TaxBasisTotalAmount", f"{_SUMS}/LineTotalAmount"),
        # A second tax total may give the tax in the currency of the vendor's accounts.
        Role.TAX: (
            f"{_SUMS}/TaxTotalAmount[@currencyID = ../../InvoiceCurrencyCode]",
            f"{_SUMS}/TaxTotalAmount",
        ),
        Role.TOTAL: (f"{_SUMS}/GrandTotalAmount",),
        Role.AMOUNT_DUE: (f"{_SUMS}/DuePayableAmount",),
    },
    period=((f"{_PERIOD}/StartDateTime",), (f"{_PERIOD}/EndDateTime",)),
    address_lines=(
        ("LineOne",),
        ("LineTwo",),
        ("LineThree",),
        ("PostcodeCode", "CityName"),
        ("CountrySubDivisionName",),
        ("CountryID",),
    ),
    extras=Group(
        f"{_SETTLEMENT}/SpecifiedTradeAllowanceCharge"
        f" | {_SETTLEMENT}/SpecifiedLogisticsServiceCharge",
        _EXTRA | {"code": ("ReasonCode",)},
    ),
    extra_sums={
        Role.DISCOUNT: (f"{_SUMS}/AllowanceTotalAmount",),
        Role.FREIGHT: (f"{_SUMS}/ChargeTotalAmount",),
    },
    accounts=Group(
        f"{_MEANS}/PayeePartyCreditorFinancialAccount",
        {
            "iban": ("IBANID", "ProprietaryID"),
            "bic": ("../PayeeSpecifiedCreditorFinancialInstitution/BICID",),
        },
    ),
    debited_iban=(f"{_MEANS}/PayerPartyDebtorFinancialAccount/IBANID",),
    taxes=Group(
        f"{_SETTLEMENT}/ApplicableTradeTax",
        {
            "rate": ("RateApplicablePercent",),
            "base": ("BasisAmount",),
            "amount": ("CalculatedAmount",),
        },
    ),
    rows=Group(
        # A line that sums a group of others, or only informs, would count twice.
        "SupplyChainTradeTransaction/IncludedSupplyChainTradeLineItem[not("
        "AssociatedDocumentLineDocument/LineStatusReasonCode[. = 'GROUP' or . = 'INFORMATION'])]",
        {
            "description": ("SpecifiedTradeProduct/Name", "SpecifiedTradeProduct/Description"),
            "product_code": (
                "SpecifiedTradeProduct/SellerAssignedID",
                "SpecifiedTradeProduct/GlobalID",
                "SpecifiedTradeProduct/BuyerAssignedID",
            ),
            "quantity": ("SpecifiedLineTradeDelivery/BilledQuantity",),
            "unit": ("SpecifiedLineTradeDelivery/BilledQuantity/@unitCode",),
            "unit_price": (f"{_PRICE}/ChargeAmount",),
            "base_quantity": (f"{_PRICE}/BasisQuantity",),
            "tax_rate": ("SpecifiedLineTradeSettlement/ApplicableTradeTax/RateApplicablePercent",),
            "amount": (
                "SpecifiedLineTradeSettlement/SpecifiedTradeSettlementMonetarySummation"
                "/LineTotalAmount",
            ),
        },
    ),
    row_extras=Group(
        "SpecifiedLineTradeSettlement/SpecifiedTradeAllowanceCharge",
        _EXTRA | {"rate": ("CalculationPercent",)},
    ),
)
