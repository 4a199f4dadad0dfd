import pandas as pd
import pytest
from callers import write_training

import stenella


@pytest.mark.parametrize(("annotated", "expected"), [(1, 0.005), (2, 0.02)], ids=["all", "half"])
@pytest.mark.slow
def test_the_false_rate_falls_only_if_the_time_between_annotations_is_quiet(
    tmp_path, annotated, expected
):
    table = write_training(tmp_path, ["moaner"], rates={"moaner": 2_000}, quiet_s=200)
    pd.read_csv(table)[::annotated].to_csv(table, index=False)
    assert stenella.train(table).card.false_rate == expected
