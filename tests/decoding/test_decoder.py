from random import Random

import msgspec
import pytest

from tests.printed import decode
from tokengrid.decoding.review import recheck
from tokengrid.result import parse_outcome
from tokengrid.schema import DEFAULT_SCHEMA, Schema

TEXTS = ["0", "1", "7%", "%", "-", "cr", "€", "$5", "EUR", "10.00", "-20,00", "1.204", "9" * 180]
TEXTS += ["May", "2024", "04/05/24", "A-17", "Norvik", "www.norvik.example", "DE136695976", "|"]
SUMS = [tag for tag, kind in DEFAULT_SCHEMA.kinds.items() if kind in ("amount", "percent")]


def some(table, rng):
    return {name: kind for name, kind in table.items() if rng.random() < 0.7}


@pytest.mark.parametrize("seed", range(10))
def test_any_prediction_for_any_part_of_the_schema_gives_a_stable_result(seed):
    rng = Random(seed)
    for _ in range(20):
        fields, columns = some(DEFAULT_SCHEMA.fields, rng), some(DEFAULT_SCHEMA.line_items, rng)
        schema = Schema(fields, columns, DEFAULT_SCHEMA.cues)
        tags = [*schema.tags, *[tag for tag in SUMS if tag in schema.tags] * 4, *["tax_part"] * 4]
        lines = []
        for _ in range(rng.randint(1, 25)):
            texts = rng.choices(TEXTS, k=rng.randint(1, 6))
            words = [f"{text}{{{rng.choice(tags)}={rng.random():.2f}}}" for text in texts]
            words = ["|" if word[0] == "|" else word for word in words]
            lines.append(rng.choice(["", "", "* ", "* ", "---\n"]) + " ".join(["x", *words]))
        result = decode("x\n" + "\n".join(lines), schema=schema)
        assert recheck(parse_outcome(msgspec.json.encode(result))) == result
