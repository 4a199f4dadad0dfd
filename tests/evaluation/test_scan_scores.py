import numpy as np
import pandas as pd
import pytest

from stenella.evaluation.scan_scores import _meets


def random_spans(rng, count):
    """Whole seconds on a clock, so that many spans only touch, and some are points."""
    starts_s = 1.7e9 + rng.integers(100, size=count)
    return pd.DataFrame(
        {
            "timeline": rng.integers(4, size=count),
            "label": rng.choice(["fin", "sei"], count),
            "start_s": starts_s,
            "end_s": starts_s + rng.choice([0, 1, 2, 15], count),
        }
    )


@pytest.mark.parametrize("keys", [["timeline"], ["timeline", "label"]])
@pytest.mark.parametrize("counts", [(200, 40), (200, 2), (5, 0), (0, 5)])
def test_spans_meet_as_they_do_when_every_pair_is_tried(keys, counts):
    rng = np.random.default_rng(0)
    spans, others = (random_spans(rng, count) for count in counts)
    expected = [
        any(
            all(span[key] == other[key] for key in keys)
            and span["start_s"] <= other["end_s"]
            and span["end_s"] >= other["start_s"]
            for other in others.to_dict("records")
        )
        for span in spans.to_dict("records")
    ]
    assert _meets(spans, others, keys).tolist() == expected
