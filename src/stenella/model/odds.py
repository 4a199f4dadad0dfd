"""Between logits and probabilities. Importing SciPy for these would slow the start of each scan."""

import numpy as np

from stenella._typing import Floats


def expit(logits: Floats) -> Floats:
    return np.exp(log_expit(logits))


def log_expit(logits: Floats) -> Floats:
    return -np.logaddexp(0, -logits)


def logit(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities) - np.log1p(-probabilities)


def softmax(logits: Floats) -> Floats:
    """Each row of `logits` as probabilities that sum to 1."""
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
