"""Sets what a page holds besides the invoice: text of no known kind."""

from decimal import Decimal

from tokengrid.training.generator.draft import Draft, Pair
from tokengrid.training.generator.forms import listed, strip
from tokengrid.training.generator.layout import LEFT, Block, lines, paragraph, spread, stack
from tokengrid.training.generator.text import Text, expand, glue, join, say

_CODES = (  # noqa: SIM905
    "%############ ?%############# ??-%###-??-###### %#?#?##?-#?##-##?#-?###-##?#####?#?# "
    "%################### ?#?##???#?#?###?? %#/######## ??-??_%### %#.###.###.# ???#?##??###### "
    "%#########-%#######-##?##?##-#? ??%#???0########## ????-%###-###### %## %####"
).split()
_MEASURES = ("kg", "km", "kWh", "m²", "cm", "%", "h", "g", "MB", "KGS", "lbs", "t", "min")
_LONGEST_RULE = 100


def odd_code(draft: Draft) -> Text:
    """A reference, key or registration that is none of the extracted ones."""
    code = expand(draft.rng.choice(_CODES), draft.rng).replace("_", " ")
    return say(code.lower() if draft.chance(0.15) else code, "other_number")


def odd_figure(draft: Draft) -> Text:
    """A code, date, time, measure or sum of money."""
    rng, kind = draft.rng, draft.rng.randrange(6)
    if kind == 0:
        return odd_code(draft)
    if kind == 1:
        return draft.other_date()
    if kind == 2:
        clock = f"{rng.randrange(24):02}:{rng.randrange(60):02}"
        return say(rng.choice((clock, f"{clock} - 17:00", f"{draft.date}T{clock}:00Z")))
    number = Decimal(rng.randint(1, 10 ** rng.randint(1, 5))) / rng.choice((1, 1, 10, 100))
    if kind == 3 and draft.priced:
        return draft.notation.amount(number.quantize(Decimal(1)), marked=draft.marked)
    return draft.notation.number(number) + say(rng.choice(_MEASURES) if kind == 4 else "")


def odd_pair(draft: Draft) -> Pair:
    """A caption that no vocabulary has, often ending as a known one does, and its value."""
    inventor, kind = draft.inventor, draft.rng.random()
    caption = say(inventor.words(draft.rng.randint(1, 2)).capitalize())
    if kind < 0.35:
        caption += draft.value("number")
        value = draft.other_number() if draft.chance(0.5) else odd_code(draft)
    elif kind < 0.45:
        caption += say(draft.language.columns["date"].options[0])
        value = draft.other_date()
    elif kind < 0.75:
        value = odd_figure(draft)
    else:
        value = draft.rng.choice(
            (say(inventor.town(), "other_party"), draft.person(), say(inventor.words(3)))
        )
    return draft.styled(caption), value


def odd_sentence(draft: Draft) -> Text:
    """Arbitrary words, with figures and proper names among them."""
    rng, inventor = draft.rng, draft.inventor
    text = say(inventor.words(rng.randint(2, 5)).capitalize())
    for _ in range(rng.randint(0, 3)):
        kind = rng.random()
        text += odd_figure(draft) if kind < 0.4 else say(inventor.words(2).title() * (kind < 0.6))
        text += say(inventor.words(rng.randint(1, 6)))
    return glue(text, say("."))


def aside(draft: Draft, width: float) -> Block:
    """A list of particulars, some prose, or a third party such as a bank, branch or carrier."""
    rng, font, inventor, kind = draft.rng, draft.font, draft.inventor, draft.rng.random()
    title = inventor.words(rng.randint(1, 3))
    title = rng.choice((title.title(), title.upper(), title.capitalize() + ":"))
    if kind < 0.5:
        pairs = [odd_pair(draft) for _ in range(rng.choice((1, 2, 3, 4, 6, 9)))]
        across = width == draft.width and draft.chance(0.3)
        body = strip(draft, pairs, width) if across else listed(draft, pairs, width, LEFT)
    elif kind < 0.92:
        mark = rng.choice(("", "", "", "-", "•", "*", "{}."))
        texts = [say(mark.format(n + 1)) + odd_sentence(draft) for n in range(rng.randint(1, 5))]
        body = lines(texts if mark or draft.chance(0.5) else [join(texts, "")], font, width)
    else:
        title = draft.language.captions["bank"].any(rng)
        bank = [say(line, "other_party") for line in (inventor.bank(), *inventor.address())]
        body = lines(bank, font, width)
    heading = paragraph(say(title), font.scaled(rng.uniform(1, 1.3)).bold(), width)
    return stack([heading, body] if kind >= 0.92 or draft.chance(0.55) else [body], font.size * 0.3)


def print_marks(draft: Draft) -> Block:
    """What a browser, an archive or a mailing house puts in a page's margin."""
    font, inventor = draft.font.scaled(0.8), draft.inventor
    path = "/".join(inventor.words(2).split())
    marks = (
        say(f"https://{inventor.coinage().lower()}.com/{path}/", "web_address") + odd_code(draft),
        odd_code(draft),
        say("".join(draft.rng.choices("ADFT", k=draft.rng.randint(20, 65)))),  # a postal bar code
        say(f"© {draft.date.year} {inventor.words(3)}"),
        say(f"{inventor.words(3).capitalize()} {inventor.coinage()} {expand('%.#', draft.rng)}"),
    )
    parts = draft.rng.sample(marks, draft.rng.randint(1, 2))
    blocks = [paragraph(text, font, draft.width) for text in parts]
    return spread(blocks, draft.width, font.size)


def typed_rule(draft: Draft, sign: str) -> Block:
    """A line across the page that is made of characters."""
    count = min(int(draft.width / draft.font.widths(sign)[0]), _LONGEST_RULE)
    return paragraph(say(sign * count), draft.font, draft.width)
