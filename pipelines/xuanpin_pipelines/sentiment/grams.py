"""The linear half of the classifier: a weight for each run of a few characters, or of marks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from xuanpin_pipelines.sentiment.tokens import CUES, Tokens

BUCKETS = 1 << 20
LONGEST_RUN, LONGEST_CHINESE_RUN = 5, 3
_FIRST_MARK = 0xF0000


def _spelling(tokens: Tokens) -> str:
    """The text, then its marks twice: as they are, and set apart by the text's length, which changes their worth."""
    text = ("" if tokens.language in ("zh", "th") else " ").join(tokens.words)
    pairs = zip(tokens.cues, tokens.findings, strict=True)
    marks = [0, *[cue + len(CUES) * finding for cue, finding in pairs if cue or finding], 0]
    length_class = 1 + min(len(text).bit_length() // 2, 4)
    return text + "".join([chr(_FIRST_MARK + 256 * copy + mark) for copy in (0, length_class) for mark in marks])


def gram_buckets(texts: Sequence[Tokens]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Pairs of a text's number and a bucket that it fills, each pair once."""
    spellings = [_spelling(tokens) for tokens in texts]
    codes = np.frombuffer("".join(spellings).encode("utf-32-le"), "<u4").astype(np.int64)
    rows = np.repeat(np.arange(len(texts), dtype=np.int64), [len(spelling) for spelling in spellings])
    longest = np.array([LONGEST_CHINESE_RUN if tokens.language == "zh" else LONGEST_RUN for tokens in texts])
    pairs, hashes = [], np.zeros_like(codes)
    for last in range(longest.max()):
        hashes = (hashes[: len(codes) - last] + codes[last:]) * 1_000_000_007 % 2_147_483_647
        within_a_text = (rows[last:] == rows[: len(hashes)]) & (last < longest[rows[last:]])
        pairs.append((rows[last:] * BUCKETS + hashes % BUCKETS)[within_a_text])
    ordered = np.sort(np.concatenate(pairs))
    return np.divmod(ordered[np.diff(ordered, prepend=-1) > 0], BUCKETS)


def gram_scores(texts: Sequence[Tokens], weights: NDArray[np.float32]) -> NDArray[np.float64]:
    """One row a text and one column a label."""
    rows, buckets = gram_buckets(texts)
    sums = np.stack([np.bincount(rows, label_weights[buckets]) for label_weights in weights], axis=1)
    return np.asarray(sums / np.sqrt(np.bincount(rows))[:, None])
