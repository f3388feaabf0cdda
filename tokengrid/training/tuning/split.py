"""Sets documents aside to validate on, from vendors that training does not see."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from tokengrid.training.evaluation.scoring import letters_and_digits
from tokengrid.training.labels.label import Label

LEAST_DOCUMENTS = 20
_MOST_HELD_OUT = 200


@dataclass(frozen=True)
class Split:
    """The indices of the documents to validate on, and a sentence that says what they are."""

    held_out: set[int]
    account: str
    by_vendor: bool = False


def split_by_vendor(
    labels: Sequence[Label],
    vendor_field: str,
    share: float,
    seed: int,
    least: int = LEAST_DOCUMENTS,
) -> Split:
    """Hold out whole vendors with about `share` of the documents; failing that, any documents."""
    if not share or len(labels) < least:
        cause = f"there are fewer than {least} documents" if share else "none is wanted"
        return Split(set(), f"No validation, as {cause}.")
    wanted = min(max(round(share * len(labels)), 1), _MOST_HELD_OUT)
    vendors = defaultdict(list)
    for index, label in enumerate(labels):
        if name := label.vendor or next(iter(label.fields.get(vendor_field, [])), None):
            vendors[letters_and_digits(name)].append(index)
    rng = random.Random(seed)
    groups = rng.sample(list(vendors.values()), len(vendors))
    held_out: set[int] = set()
    count = 0
    for group in groups:
        # A vendor with a large part of the documents is one that the model must learn.
        if len(held_out) + len(group) <= wanted and len(group) <= max(wanted // 2, 1):
            held_out.update(group)
            count += 1
    if 2 * len(held_out) >= wanted:
        account = f"Validating on {len(held_out)} documents of {count} vendors not trained on."
        return Split(held_out, account, by_vendor=True)
    cause = "every vendor has too many documents" if vendors else "no label names a vendor"
    return Split(
        set(rng.sample(range(len(labels)), wanted)),
        f"Validating on {wanted} random documents, as {cause}. "
        "The score will be lower on new vendors.",
    )
