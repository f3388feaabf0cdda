"""Wordpieces and their frozen vectors, from multilingual BERT."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import safe_open
from tokenizers import Regex, Tokenizer
from tokenizers.models import WordPiece
from tokenizers.pre_tokenizers import BertPreTokenizer, Sequence, Split
from torch import Tensor

from tokengrid.features.lexicon import PADDING, fold
from tokengrid.network.architecture import Architecture

BERT = "google-bert/bert-base-multilingual-cased"

_RESERVED = ["[PAD]", "[UNK]"]  # lexicon.PADDING and lexicon.UNKNOWN
_COMPACT_PIECES = 40_000
_SYMBOLS = set("€£¥₹§°×·•–«»")


@dataclass(frozen=True)
class Vocabulary:
    """A tokenizer and one vector for each of its pieces."""

    tokenizer: Tokenizer
    vectors: Tensor  # [pieces, embedding width]


def download_bert() -> dict[str, Tensor]:
    """Fetch BERT's input embeddings from Hugging Face, by piece, common pieces first."""
    from huggingface_hub import hf_hub_download

    pieces = Path(hf_hub_download(BERT, "vocab.txt")).read_text("utf-8").split("\n")
    with safe_open(hf_hub_download(BERT, "model.safetensors"), "pt") as weights:
        vectors = weights.get_tensor("bert.embeddings.word_embeddings.weight")
    return dict(zip(pieces, vectors, strict=False))


def build_vocabulary(embeddings: dict[str, Tensor], architecture: Architecture) -> Vocabulary:
    """Fit pretrained embeddings, which must include `[UNK]`, to an architecture."""
    if architecture.kind == "compact":
        embeddings = _folded(embeddings)
    pieces = _RESERVED + [piece for piece in embeddings if piece not in _RESERVED]
    vectors = torch.stack([embeddings.get(piece, embeddings["[UNK]"]) for piece in pieces])
    if architecture.embedding_width < vectors.shape[1]:
        vectors = _principal_components(vectors, architecture.embedding_width)
    vectors[PADDING] = 0
    tokenizer = Tokenizer(WordPiece({piece: i for i, piece in enumerate(pieces)}))
    # BERT leaves signs such as € on their word, and would then know none of `12,50€`.
    signs = Split(Regex(r"\p{S}"), "isolated")
    tokenizer.pre_tokenizer = Sequence([BertPreTokenizer(), signs])
    # Checkpoints store the vectors in FP16, so training starts from what will be served.
    return Vocabulary(tokenizer, vectors.half().float())


def _folded(embeddings: dict[str, Tensor]) -> dict[str, Tensor]:
    """Merge pieces that fold to the same Latin text, so that `TOTAL` and `Total` are one."""
    spellings = {"[UNK]": [embeddings["[UNK]"]]}
    for piece, vector in embeddings.items():
        folded = fold(piece)
        is_special = len(piece) > 2 and piece.startswith("[")
        if (folded.isascii() or folded in _SYMBOLS) and folded.strip() and not is_special:
            spellings.setdefault(folded, []).append(vector)
    # Single characters come first, so that the cut leaves every word spellable.
    kept = sorted(spellings, key=lambda piece: len(piece.removeprefix("##")) > 1)
    return {piece: torch.stack(spellings[piece]).mean(0) for piece in kept[:_COMPACT_PIECES]}


def _principal_components(vectors: Tensor, width: int) -> Tensor:
    centred = vectors - vectors.mean(0)
    reduced: Tensor = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    return reduced / reduced.std() * 0.5
