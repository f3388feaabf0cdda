"""Finds pages that repeat earlier ones, as original and duplicate do, so that they count once."""

from typing import Final

import numpy as np

from tokengrid.decoding import weights
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Spans, Words
from tokengrid.features.tensors import Prediction
from tokengrid.schema import Role

# A copy may differ in a mark or a misread word, but not in these.
_TELLING: Final = (Role.INVOICE_NUMBER, Role.INVOICE_DATE, Role.TOTAL, Role.ITEM_AMOUNT)


def without_copies(
    words: Words, pages: int, spans: Spans, prediction: Prediction, legend: Legend
) -> Prediction:
    """The prediction with every word of a copied page as background; itself if there is none."""
    totals = {
        words.pages[s.indices[0]] for s in spans.get(Role.TOTAL, ()) if s.score > weights.LIKELY
    }
    if len(totals) < 2:
        return prediction
    tags = legend.fields | legend.columns
    telling = [tags[role].index for role in _TELLING if role in tags]
    is_telling: list[bool] = (prediction.probabilities[:, telling].max(1) > weights.LIKELY).tolist()
    ranges = [words.on_page(page) for page in range(pages)]
    texts = [set(words.texts[r.start : r.stop]) for r in ranges]

    def repeats(page: int, original: int) -> bool:
        shared = len(texts[page] & texts[original])
        if shared < weights.LEAST_COPY_LIKENESS * max(len(texts[page]), len(texts[original])):
            return False
        return all(words.texts[i] in texts[original] for i in ranges[page] if is_telling[i])

    # Like pages of one long table are no copies: a copy runs up to a repeated total.
    copies: set[int] = set()
    for page in sorted(totals):
        for distance in range(1, min(page, weights.MOST_COPIED_PAGES) + 1):
            if page - distance in totals and repeats(page, page - distance):
                run = range(page, max(page - distance, distance - 1), -1)
                copies.update(other for other in run if repeats(other, other - distance))
                break
    if not copies:
        return prediction
    probabilities = np.array(prediction.probabilities)
    for page in copies:
        probabilities[ranges[page].start : ranges[page].stop] = 0
    return Prediction(probabilities, prediction.heatmaps)
