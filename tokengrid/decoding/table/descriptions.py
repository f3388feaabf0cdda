"""Mends a row's text cell, which the network tags word by word, into whole phrases."""

from tokengrid.arrays import Floats
from tokengrid.decoding import weights
from tokengrid.decoding.legend import Legend
from tokengrid.decoding.spans import Span, Words, joined


def whole_phrases(
    words: Words,
    tagged: list[tuple[int, float]],
    probabilities: Floats,
    own_class: int,
    legend: Legend,
    taken: set[int],
) -> Span:
    """The cell's words, given the words of the row's others.

    Holes and doubtful edges of a phrase are filled. A phrase that is mostly something else is
    left out, unless it is the best that the cell has.
    """
    first, last = tagged[0][0], tagged[-1][0]
    if len(tagged) == last - first + 1 and words.is_phrase(first, last):
        return Span(list(range(first, last + 1)), [probability for _, probability in tagged])
    classes, dated = [own_class, *legend.mentions], legend.other_date
    ends: dict[int, tuple[int, int]] = {}
    for index, _ in tagged:
        first, _ = ends.get(words.phrases[index], (index, index))
        ends[words.phrases[index]] = first, index
    phrases: list[tuple[float, Span]] = []
    for first, last in ends.values():
        before = [i for i in words.beside(first, -1, weights.MOST_EDGE_WORDS) if i not in taken]
        after = [i for i in words.beside(last, 1, weights.MOST_EDGE_WORDS) if i not in taken]
        start, end = before[-1] if before else first, after[-1] if after else last
        shares = probabilities[start : end + 1].take(classes, axis=1)
        own: list[float] = shares[:, 0].tolist()
        whole: list[float] = shares.sum(axis=1).tolist()
        while first - 1 in before and whole[first - 1 - start] > weights.LEAST_AT_PHRASE_EDGE:
            if dated is not None and probabilities.item(first - 1, dated) > weights.LIKELY:
                break  # a posting's date, in a column so close that it joins the phrase
            first -= 1
        while last + 1 in after and whole[last + 1 - start] > weights.LEAST_AT_PHRASE_EDGE:
            last += 1
        span = Span(list(range(first, last + 1)), whole[first - start : last + 1 - start])
        phrases.append((sum(own) / len(own), span))
    if len(phrases) == 1:
        return phrases[0][1]
    least = min(weights.LIKELY, max(share for share, _ in phrases))
    return joined([span for share, span in phrases if share >= least])
