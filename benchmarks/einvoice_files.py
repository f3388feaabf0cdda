"""One invoice in UBL and in CII, for benchmarks and tests. Each row is 2 x 50.00, plus 20% tax."""

IBAN = "GB82WEST12345698765432"


def ubl(rows: int = 2, number: str = "HF-2041") -> bytes:
    """As Peppol sends it."""
    line = """
  <cac:InvoiceLine>
    <cbc:InvoicedQuantity unitCode="H87">2</cbc:InvoicedQuantity>
    <cbc:LineExtensionAmount currencyID="EUR">100.00</cbc:LineExtensionAmount>
    <cac:Item>
      <cbc:Name>Oak shelf</cbc:Name>
      <cac:SellersItemIdentification><cbc:ID>OS-1</cbc:ID></cac:SellersItemIdentification>
      <cac:ClassifiedTaxCategory><cbc:Percent>20</cbc:Percent></cac:ClassifiedTaxCategory>
    </cac:Item>
    <cac:Price><cbc:PriceAmount currencyID="EUR">50.00</cbc:PriceAmount></cac:Price>
  </cac:InvoiceLine>"""
    address = """<cbc:StreetName>2 Elm Close</cbc:StreetName>
      <cbc:CityName>Köln</cbc:CityName><cbc:PostalZone>50667</cbc:PostalZone>
      <cac:Country><cbc:IdentificationCode>DE</cbc:IdentificationCode></cac:Country>"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<Invoice xmlns="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2"
  xmlns:cac="urn:oasis:names:specification:ubl:schema:xsd:CommonAggregateComponents-2"
  xmlns:cbc="urn:oasis:names:specification:ubl:schema:xsd:CommonBasicComponents-2">
  <cbc:ID>{number}</cbc:ID>
  <cbc:IssueDate>2024-03-04</cbc:IssueDate>
  <cbc:DueDate>2024-04-03</cbc:DueDate>
  <cbc:InvoiceTypeCode>380</cbc:InvoiceTypeCode>
  <cbc:DocumentCurrencyCode>EUR</cbc:DocumentCurrencyCode>
  <cac:InvoicePeriod>
    <cbc:StartDate>2024-02-01</cbc:StartDate><cbc:EndDate>2024-02-29</cbc:EndDate>
  </cac:InvoicePeriod>
  <cac:OrderReference><cbc:ID>PO-7730</cbc:ID></cac:OrderReference>
  <cac:AccountingSupplierParty><cac:Party>
    <cac:PartyTaxScheme><cbc:CompanyID>DE136695976</cbc:CompanyID></cac:PartyTaxScheme>
    <cac:PartyLegalEntity>
      <cbc:RegistrationName>Harrow &amp; Finch</cbc:RegistrationName>
    </cac:PartyLegalEntity>
  </cac:Party></cac:AccountingSupplierParty>
  <cac:AccountingCustomerParty><cac:Party>
    <cac:PartyIdentification><cbc:ID>C-55</cbc:ID></cac:PartyIdentification>
    <cac:PartyName><cbc:Name>Elm Books</cbc:Name></cac:PartyName>
    <cac:PostalAddress>{address}</cac:PostalAddress>
  </cac:Party></cac:AccountingCustomerParty>
  <cac:Delivery>
    <cbc:ActualDeliveryDate>2024-03-01</cbc:ActualDeliveryDate>
    <cac:DeliveryLocation><cac:Address>{address}</cac:Address></cac:DeliveryLocation>
    <cac:DeliveryParty><cac:PartyName><cbc:Name>Depot</cbc:Name></cac:PartyName></cac:DeliveryParty>
  </cac:Delivery>
  <cac:PaymentMeans>
    <cbc:PaymentID>R-9</cbc:PaymentID>
    <cac:PayeeFinancialAccount>
      <cbc:ID>{IBAN}</cbc:ID>
      <cac:FinancialInstitutionBranch><cbc:ID>WESTGB22</cbc:ID></cac:FinancialInstitutionBranch>
    </cac:PayeeFinancialAccount>
  </cac:PaymentMeans>
  <cac:PaymentTerms><cbc:Note>Net 30</cbc:Note></cac:PaymentTerms>
  <cac:TaxTotal>
    <cbc:TaxAmount currencyID="EUR">{20 * rows}.00</cbc:TaxAmount>
    <cac:TaxSubtotal>
      <cbc:TaxableAmount currencyID="EUR">{100 * rows}.00</cbc:TaxableAmount>
      <cbc:TaxAmount currencyID="EUR">{20 * rows}.00</cbc:TaxAmount>
      <cac:TaxCategory><cbc:Percent>20</cbc:Percent></cac:TaxCategory>
    </cac:TaxSubtotal>
  </cac:TaxTotal>
  <cac:LegalMonetaryTotal>
    <cbc:TaxExclusiveAmount currencyID="EUR">{100 * rows}.00</cbc:TaxExclusiveAmount>
    <cbc:TaxInclusiveAmount currencyID="EUR">{120 * rows}.00</cbc:TaxInclusiveAmount>
    <cbc:PayableAmount currencyID="EUR">{120 * rows}.00</cbc:PayableAmount>
  </cac:LegalMonetaryTotal>{line * rows}
</Invoice>""".encode()


def cii(rows: int = 2, number: str = "HF-2041") -> bytes:
    """As Factur-X holds it. The innermost namespace is the default one, to keep lines short."""
    line = """
    <IncludedSupplyChainTradeLineItem>
      <SpecifiedTradeProduct>
        <SellerAssignedID>OS-1</SellerAssignedID><Name>Oak shelf</Name>
      </SpecifiedTradeProduct>
      <SpecifiedLineTradeAgreement>
        <NetPriceProductTradePrice><ChargeAmount>50.00</ChargeAmount></NetPriceProductTradePrice>
      </SpecifiedLineTradeAgreement>
      <SpecifiedLineTradeDelivery>
        <BilledQuantity unitCode="H87">2</BilledQuantity>
      </SpecifiedLineTradeDelivery>
      <SpecifiedLineTradeSettlement>
        <ApplicableTradeTax><RateApplicablePercent>20</RateApplicablePercent></ApplicableTradeTax>
        <SpecifiedTradeSettlementLineMonetarySummation>
          <LineTotalAmount>100.00</LineTotalAmount>
        </SpecifiedTradeSettlementLineMonetarySummation>
      </SpecifiedLineTradeSettlement>
    </IncludedSupplyChainTradeLineItem>"""
    address = """<PostalTradeAddress>
          <PostcodeCode>50667</PostcodeCode><LineOne>2 Elm Close</LineOne>
          <CityName>Köln</CityName><CountryID>DE</CountryID>
        </PostalTradeAddress>"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<rsm:CrossIndustryInvoice xmlns:rsm="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"
  xmlns="urn:un:unece:uncefact:data:standard:ReusableAggregateBusinessInformationEntity:100"
  xmlns:udt="urn:un:unece:uncefact:data:standard:UnqualifiedDataType:100">
  <rsm:ExchangedDocument>
    <ID>{number}</ID><TypeCode>380</TypeCode><IssueDateTime>{_day("20240304")}</IssueDateTime>
  </rsm:ExchangedDocument>
  <rsm:SupplyChainTradeTransaction>{line * rows}
    <ApplicableHeaderTradeAgreement>
      <SellerTradeParty>
        <Name>Harrow &amp; Finch</Name>
        <SpecifiedTaxRegistration><ID schemeID="FC">201/113/40209</ID></SpecifiedTaxRegistration>
        <SpecifiedTaxRegistration><ID schemeID="VA">DE136695976</ID></SpecifiedTaxRegistration>
      </SellerTradeParty>
      <BuyerTradeParty><ID>C-55</ID><Name>Elm Books</Name>{address}</BuyerTradeParty>
      <BuyerOrderReferencedDocument>
        <IssuerAssignedID>PO-7730</IssuerAssignedID>
      </BuyerOrderReferencedDocument>
    </ApplicableHeaderTradeAgreement>
    <ApplicableHeaderTradeDelivery>
      <ShipToTradeParty><Name>Depot</Name>{address}</ShipToTradeParty>
      <ActualDeliverySupplyChainEvent>
        <OccurrenceDateTime>{_day("20240301")}</OccurrenceDateTime>
      </ActualDeliverySupplyChainEvent>
    </ApplicableHeaderTradeDelivery>
    <ApplicableHeaderTradeSettlement>
      <PaymentReference>R-9</PaymentReference>
      <InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
      <SpecifiedTradeSettlementPaymentMeans>
        <PayeePartyCreditorFinancialAccount>
          <IBANID>{IBAN}</IBANID>
        </PayeePartyCreditorFinancialAccount>
        <PayeeSpecifiedCreditorFinancialInstitution>
          <BICID>WESTGB22</BICID>
        </PayeeSpecifiedCreditorFinancialInstitution>
      </SpecifiedTradeSettlementPaymentMeans>
      <ApplicableTradeTax>
        <CalculatedAmount>{20 * rows}.00</CalculatedAmount>
        <BasisAmount>{100 * rows}.00</BasisAmount>
        <RateApplicablePercent>20</RateApplicablePercent>
      </ApplicableTradeTax>
      <BillingSpecifiedPeriod>
        <StartDateTime>{_day("20240201")}</StartDateTime>
        <EndDateTime>{_day("20240229")}</EndDateTime>
      </BillingSpecifiedPeriod>
      <SpecifiedTradePaymentTerms>
        <Description>Net 30</Description><DueDateDateTime>{_day("20240403")}</DueDateDateTime>
      </SpecifiedTradePaymentTerms>
      <SpecifiedTradeSettlementHeaderMonetarySummation>
        <TaxBasisTotalAmount>{100 * rows}.00</TaxBasisTotalAmount>
        <TaxTotalAmount currencyID="EUR">{20 * rows}.00</TaxTotalAmount>
        <GrandTotalAmount>{120 * rows}.00</GrandTotalAmount>
        <DuePayableAmount>{120 * rows}.00</DuePayableAmount>
      </SpecifiedTradeSettlementHeaderMonetarySummation>
    </ApplicableHeaderTradeSettlement>
  </rsm:SupplyChainTradeTransaction>
</rsm:CrossIndustryInvoice>""".encode()


def _day(digits: str) -> str:
    return f'<udt:DateTimeString format="102">{digits}</udt:DateTimeString>'
