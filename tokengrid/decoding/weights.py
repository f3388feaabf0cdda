"""Every weight, threshold and limit of decoding, checking and review.

A score is the network's probability after these weights; a confidence is a calibrated score.
Lengths are in text heights. Each `MOST_*` bounds a search, which keeps the cost linear.
"""

from typing import Final

from tokengrid.schema import Kind, Role

# Spans. Less likely words are candidates than would be answered, since arithmetic may pick them.
LEAST_IN_SPAN: Final = 0.08
LEAST_AT_SPAN_END: Final = 0.5  # as a share of the span's likeliest word
LIKELY: Final = 0.5
MOST_SPANS: Final = 12
MOST_CONSIDERED: Final = 4  # candidates for one value, where several values are chosen together

# Blocks. How far apart two runs of one value may stand: along a line, and below it.
REACH: Final[dict[Kind, tuple[float, float]]] = {
    "address": (4.0, 1.6),
    "text": (1.5, 0.7),
    "iban": (2.5, 0.6),
    "tax_id": (1.5, 0.0),
    "date": (1.5, 0.0),
    "period": (6.0, 0.7),
}
LEAST_TO_JOIN: Final = 0.3
MOST_HEIGHT_RATIO: Final = 1.6
MOST_OPEN_BLOCKS: Final = 6
BLOCK_MARGIN_RUNS: Final = 3  # the latest runs, which give a block's left margin
ADDRESS_BESIDE_NAME: Final = 3.0
ADDRESS_BELOW_NAME: Final = 2.5
WRAP_GAP: Final = 1.0

# Reading a span: the share of its score that it keeps.
KEPT_IF_UNREADABLE: Final = 0.6
KEPT_IF_RECUT: Final = 0.9
KEPT_IF_WRONG_CHECK_DIGITS: Final = 0.8
KEPT_IF_MISSHAPEN: Final[dict[Kind, float]] = {
    "iban": 0.2,
    "tax_id": 0.3,
    "identifier": 0.45,
    "address": 0.2,
}
MOST_IBAN_WORDS: Final = 9
MOST_TAX_ID_GROUPS: Final = 3
MOST_DATE_WORDS: Final = 4

# Evidence for a value: the share of the doubt about it that goes.
CHECK_DIGITS_EVIDENCE: Final = 0.5
ARITHMETIC_EVIDENCE: Final = 0.9
REPEAT_EVIDENCE: Final = 0.5  # times the repeat's own score
WEB_DOMAIN_EVIDENCE: Final = 0.6
MAIL_DOMAIN_EVIDENCE: Final = 0.4

# Ranking and choosing header fields.
LEAST_PROSE_SHARE: Final = 0.25  # of the best name's or address's score
KEPT_ON_LATER_PAGE: Final = 0.9
SHORT_TEXT_PENALTY: Final = 0.25  # over the root of its words: the whole name beats the logo
RIVAL_PENALTY: Final = 0.5
RIVAL_SHARPNESS: Final = 0.3
LEAST_KIN_LETTERS: Final = 5  # names that start with these are one party's
KEPT_IF_ONE_CHARACTER: Final = 0.8  # by an identifier, against its rivals
LEAST_SCORE: Final = 0.4
# Nearly every invoice has these, so a weaker answer is more often right than none.
LEAST_SCORES: Final[dict[str, float]] = {
    Role.INVOICE_NUMBER: 0.1,
    Role.INVOICE_DATE: 0.1,
    Role.VENDOR_NAME: 0.1,
    Role.VENDOR_ADDRESS: 0.25,
    Role.BUYER_NAME: 0.25,
    Role.BUYER_ADDRESS: 0.25,
}
LEAST_TO_CONTRADICT: Final = 0.9  # a weaker discount or charge that a check rejects is left out
DELIVERY_AS_DATE: Final = 0.2  # where no invoice date is found; so low that it needs review
KNOWN_CURRENCY: Final = 0.99
GUESSED_CURRENCY: Final = 0.6
MOST_CURRENCY_SIGNS: Final = 8

# Parties.
LEAST_IN_PARTY: Final = 0.2
LEAST_PARTY: Final = 0.05
PARTY_GAP: Final = 0.6  # lines this far apart in their vendor's share are of different parties
MOST_PARTY_BLOCKS: Final = 16
MOST_PARTIES: Final = 3
MOST_DOMAINS: Final = 16
MOST_HOST_CHARACTERS: Final = 80
KEPT_AGAINST_DOMAIN: Final = 0.45  # by a vendor, where a web address repeats a sure name
KEPT_IF_ADDRESSED: Final = 0.3  # by a vendor whose name starts with "Mrs" or the like
SURE_NAME: Final = 0.7
LEAST_DOMAIN_LETTERS: Final = 4  # for a part of a name to count

# Totals. Bonuses are in log odds.
BALANCE_BONUS: Final = 3.0
BARE_BALANCE_BONUS: Final = 1.2  # without a tax one number stands twice, or no subtotal is used
NET_BONUS: Final = 0.5  # of a sum of goods and a net total after the extras, the second wins
ROWS_BONUS: Final = 0.1
PAID_BONUS: Final = 3.0  # of a total that one payment has settled
KEPT_WITHOUT_TOTAL: Final = 0.05  # nearly every invoice prints one, so a weak one beats none
KEPT_WITHOUT_SUM: Final = 0.8
LEAST_ABSENCE: Final = 0.002
DUE_AS_TOTAL: Final = 0.15
PAID_AS_TOTAL: Final = 0.1
OTHER_SUM_AS_TAX: Final = 0.3
LESS_BALANCE_AS_TOTAL: Final = 0.5
LEAST_TAX_PART: Final = 0.3
# Which taxes by rate make the whole tax, since a summary often prints each of them twice.
BEST_TWO_TAX_PARTS: Final = 0.7
ONE_DISTINCT_TAX_PART: Final = 0.8
ALL_TAX_PARTS: Final = 0.85
DISTINCT_TAX_PARTS: Final = 0.9

# Taxes by rate.
UNTAGGED_SCORE: Final = 0.7  # of what the network missed and its place or arithmetic found
POSTED_TAX_SCORE: Final = 0.6  # so low that it needs review
MOST_TAX_RATES: Final = 8
MOST_WORDS_AROUND_TAX: Final = 80
MOST_SUMMARY_FIGURES: Final = 6
MOST_LINE_WORDS: Final = 16

# The heatmap.
LEAST_PEAK: Final = 0.3
HEAT_FLOOR: Final = 0.05
DEEP_VALLEY: Final = 0.55  # as a share of the lower of its two peaks; a shallower dip is noise

# Rows.
SURE_CELL: Final = 0.7
LEAST_CODE: Final = 0.44  # a code with no digit needs nearly all of the probability to reach this
LEAST_AT_PHRASE_EDGE: Final = 0.15
MOST_EDGE_WORDS: Final = 8
LEAST_FIGURE: Final = 0.02
LEAST_FOR_ONE: Final = 0.2  # a 1 multiplies out with any price that equals the amount
MOST_WORDS_AROUND_ROW: Final = 12
MOST_HEADING_WORDS: Final = 40
MOST_DROPPED_ROWS: Final = 8
MOST_MISSED_LINES: Final = 8
MOST_WORDS_BEFORE_TABLE: Final = 20
MOST_WORDS_AFTER_TABLE: Final = 60
MOST_WORDS_TO_NEXT_PAGES_ROWS: Final = 300
LEAST_LONE_ROW: Final = 0.1
LEAST_DESCRIPTION_LETTERS: Final = 4

# Pages.
SURE_TITLE: Final = 0.8
LEAST_DISCLAIMER: Final = 0.6
SURE_DISCLAIMER: Final = 0.95  # one so sure, of several words, needs no word of denial
LEAST_IN_HEAD: Final = 0.35
SURE_NUMBER: Final = 0.8
# Of a title, number, date, vendor, buyer, total, and a tax id, IBAN or "page 1".
LEAST_HEAD_SIGNS: Final = 4
WHOLE_HEAD_SIGNS: Final = 5
# A shorter value may stand on another page by chance.
LEAST_NUMBER_CHARACTERS: Final = 4
LEAST_VENDOR_CHARACTERS: Final = 8
MOST_INVOICE_PAGES: Final = 8  # that a later page is compared with
LEAST_COPY_LIKENESS: Final = 0.85
MOST_COPIED_PAGES: Final = 8

# Arithmetic, in units of money. Each has a hair more, for the error of floats.
NO_DIFFERENCE: Final = 1e-6
HALF_CENT: Final = 0.00501
CENT: Final = 0.0101
ROUNDING_SPREAD: Final = 0.009  # times the root of their count: three sigmas of many roundings
PRICE_ROUNDING_SHARE: Final = 0.01  # the most of a row's amount that rounded figures explain
CASH_STEP: Final = 0.05
MOST_TAX_SHARE: Final = 0.3  # of the rows' sum, where a schema has no field for the tax
WHOLE_ROUNDING_SHARE: Final = 0.005

# Review, in confidence.
LEAST_CONFIDENCE: Final = 0.9
MOST_CONFIDENCE: Final = 0.999  # 1 is for a value from XML or from a person
SCORE_MARGIN: Final = 1e-4  # keeps a score's logit finite
