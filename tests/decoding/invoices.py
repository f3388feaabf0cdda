"""Whole invoices in the notation of `tests.printed`, with parties that do not exist."""

D, Q, P, A, R = (
    f"{{item.{name}}}" for name in ("description", "quantity", "unit_price", "amount", "tax_rate")
)

PLAIN = f"""
    Norvik~Tools~AB{{vendor_name}} | | Invoice{{invoice_title}}
    4~Mill~Lane{{vendor_address}} | | No. A-1017{{invoice_number}}
    Date 17.06.2021{{invoice_date}} | Due 17.07.2021{{due_date}}
    Ferro~Works{{buyer_name}}
    Item | Qty | Price | Amount
    * Oak~desk{D} | 2{Q} | 30.00{P} | 60.00{A}
    * Lamp{D} | 4{Q} | 10.00{P} | 40.00{A}
    Subtotal | 100.00{{subtotal}}
    VAT 20% | 20.00{{tax}}
    Total | €120.00{{total}}
"""

TWO_RATES = f"""
    Lindner~Feinkost~GmbH{{vendor_name}} | Rechnung{{invoice_title}} 2024-88{{invoice_number}}
    Kunde K-4410{{customer_number}} | Datum 03.04.2024{{invoice_date}}
    Geliefert 28.03.2024{{delivery_date}} | Zeitraum 01.03.~-~31.03.2024{{service_period}}
    Café~Morgenrot{{buyer_name}} | | Lager~Nord{{ship_to_name}}
    Am~Deich~2{{buyer_address}} | | Kaistraße~9{{ship_to_address}}
    * 1{{row_position}} | Tee{D} | 12{Q} kg{{item.unit}} | 100,00{P} | 7%{R} | 1.200,00{A}
    * 2{{row_position}} | Kanne{D} | 2{Q} | 50,00{P} | 10%{{item.discount_rate}} | 19%{R} | 90,00{A}
    Netto | 1.290,00{{subtotal}}
    7%{{tax_part_rate}} auf 1.200,00{{tax_part_base}} | 84,00{{tax_part}}
    19%{{tax_part_rate}} auf 90,00{{tax_part_base}} | 17,10{{tax_part}}
    Gesamt | 1.391,10{{total}} EUR{{currency}}
    30~Tage~netto{{payment_terms}} | USt-IdNr. DE136695976{{vendor_tax_id}}
    IBAN DE89~3704~0044~0532~0130~00{{iban}} | BIC COBADEFFXXX{{bic}}
"""

WITHHELD = f"""
    Estudio~Alcor~SL{{vendor_name}} | Factura{{invoice_title}} F-204{{invoice_number}}
    Fecha 21/05/2024{{invoice_date}}
    * Diseño{D} | 1{Q} | 1.000,00{P} | 1.000,00{A}
    Base | 1.000,00{{subtotal}}
    IVA 21% | 210,00{{tax}}
    IRPF 15% | -150,00{{withholding_tax}}
    Total | 1.060,00~€{{total}}
"""

CREDIT = f"""
    Ridgeway~Water{{vendor_name}} | Credit~note{{credit_note_title}} CN-31{{invoice_number}}
    Date 19~May~2026{{invoice_date}}
    * Unused~service{D} | 1{Q} | £64.00{P} | £64.00{A} cr
    Discount | £4.00{{discount}}
    Net | £60.00{{subtotal}} cr
    VAT 5% | £3.00{{tax}} cr
    Total | £63.00{{total}} cr
"""
