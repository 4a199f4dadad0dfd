import pandas as pd
import pytest

from stenella.model import Label
from stenella.recipe import load_recipe
from stenella.training.card import write_card


@pytest.mark.parametrize(
    ("quiet_groups", "warned"), [("", False), ("aaaa", True), ("aaab", True), ("aabb", False)]
)
def test_a_model_warns_if_its_background_is_mostly_of_one_group(quiet_groups, warned):
    labels = ["fin", "fin", *["background"] * len(quiet_groups)]
    windows = pd.DataFrame({"label": labels, "group": [*"ab", *quiet_groups], "audio_hash": "0"})
    fin = Label(name="fin", low_hz=17, high_hz=27, min_sample_rate=50)
    untrained = {"presence": None, "classifier": None, "first_stage": None}
    card = write_card(load_recipe(), [fin], windows, by_group=True, **untrained)
    assert card.background_is_label == bool(quiet_groups)
    assert any("background comes from one group" in note for note in card.notes) == warned
