"""The PyTorch networks: their sizes, training, export and weights."""

import numpy as np
import pytest

from stenella import StenellaError
from stenella.model.network import run_network
from stenella.recipe import changed, load_recipe
from stenella.recipe.recipe import Training

torch = pytest.importorskip("torch")
timm = pytest.importorskip("timm")

from stenella.training.deep import loop as descent  # noqa: E402
from stenella.training.deep import networks  # noqa: E402
from stenella.training.deep.export import to_onnx  # noqa: E402
from stenella.training.stages import detector_recipe, fixed_stage  # noqa: E402


def small(preset, size_px, **network):
    picture = {"height": size_px, "width": size_px}
    network = {"pretrained": False, **network}
    return changed(load_recipe(preset), {"picture": picture, "network": network})


@pytest.mark.parametrize(("count", "parameters"), [(2, 107_298), (3, 107_363)])
def test_cetusids_networks_have_their_published_sizes(count, parameters):
    assert networks.network_cost(load_recipe("cnn2"), count)[0] == parameters


def test_the_cost_of_mobilenet_is_that_of_the_papers_table():
    parameters, gflops = networks.network_cost(load_recipe("mobilenet"), 1_000)
    assert (round(parameters / 1e6, 1), round(gflops, 2)) == (5.5, 0.22)


@pytest.mark.parametrize(
    "recipe",
    [
        small("resnet101", 40),
        small("mobilenet-phase", 40),
        small("vit", 32),
        small("swin", 56),  # like 224, not a multiple of its windows
        small("efficientnet", 40),
        detector_recipe(load_recipe("cetusid")),
        small("cnn2", 200),
    ],
    ids=["resnet101", "mobilenet", "vit", "swin", "efficientnet", "cnn1", "cnn2"],
)
@pytest.mark.slow
def test_a_network_takes_steps_and_scores_alike_in_onnx_runtime(recipe):
    with descent.seeded(0, threads=1):
        network, example = networks.build_network(recipe), networks.example_batch(recipe)
        model = networks.classifier(network, example, 2, recipe.network.dropout)
        first = next(weights for weights in network.parameters() if weights.ndim == 4)
        before = first.detach().clone()
        pictures = torch.rand(5, *example.shape[1:])
        examples = descent.Examples(pictures.numpy().__getitem__, np.arange(5) % 2, np.ones(2))
        descent.train_loop(model, examples, Training(epochs=1, batch_size=4), seed=0)
    assert not torch.equal(first, before)
    with torch.no_grad():
        expected = network(pictures[:3])
        found = torch.from_numpy(run_network(to_onnx(network, example), pictures[:3].numpy()))
        torch.testing.assert_close(found, expected, atol=1e-4 * expected.abs().max(), rtol=0)
        scores = [model.last(each).softmax(dim=1) for each in (found, expected)]
    torch.testing.assert_close(*scores, atol=1e-4, rtol=0)


def test_quick_dropout_drops_its_share_and_keeps_the_mean():
    with descent.seeded(0, threads=1):
        kept = networks._QuickDropout(0.4).train()(torch.ones(4, 32, 50, 50))
    assert (kept == 0).float().mean() == pytest.approx(0.4, abs=0.005)
    assert kept.mean() == pytest.approx(1, abs=0.01)


def descend_on_points(training, checkpoint=None, stop_at=None):
    """Returns the weights, and how many batches were read."""
    points = np.random.default_rng(0).standard_normal((16, 3), np.float32)
    loaded = []

    def load(rows):
        if len(loaded) == stop_at:
            raise InterruptedError
        loaded.append(rows)
        return points[rows]

    with descent.seeded(0, threads=1):
        model = networks.classifier(torch.nn.Linear(3, 8), torch.zeros(1, 3), 2, 0.3)
        examples = descent.Examples(load, (points[:, 0] > 0).astype(int), np.ones(2))
        descent.train_loop(model, examples, training, seed=0, checkpoint=checkpoint)
    return torch.nn.utils.parameters_to_vector(model.parameters()), len(loaded)


def test_a_resumed_run_ends_as_an_unbroken_one_does(tmp_path):
    training = Training(epochs=5, batch_size=8, decay_epochs=2, device="cpu")
    with pytest.raises(InterruptedError):
        descend_on_points(training, tmp_path / "a.pt", stop_at=7)
    resumed, batches = descend_on_points(training, tmp_path / "a.pt")
    assert batches == 4
    assert torch.equal(resumed, descend_on_points(training)[0])


def test_the_learning_rate_falls_on_schedule(monkeypatch):
    rates, step = [], torch.optim.Adam.step

    def recording(self):
        rates.append(self.param_groups[0]["lr"])
        step(self)

    monkeypatch.setattr(torch.optim.Adam, "step", recording)
    descend_on_points(Training(epochs=5, decay_epochs=2, device="cpu"))
    assert rates == pytest.approx([1e-3, 1e-3, 1e-4, 1e-4, 1e-5])


def test_a_missing_device_is_named(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(StenellaError, match="cuda"):
        descent.choose_device("cuda")


def test_weights_that_cannot_be_had_stop_training(monkeypatch):
    def offline(*_, **__):
        raise OSError("no connection")

    monkeypatch.setattr("timm.models._hub.hf_hub_download", offline)
    with pytest.raises(StenellaError, match=r"could not be loaded.*network\.pretrained = false"):
        networks.build_network(small("mobilenet", 32, pretrained=True))


def test_weights_come_from_a_named_file(tmp_path):
    source = timm.create_model("test_resnet").eval()
    torch.save(source.state_dict(), tmp_path / "a.pth")
    recipe = small("mobilenet-svm", 32, name="test_resnet", file=str(tmp_path / "a.pth"))
    pictures = torch.rand(2, 3, 32, 32)
    mean, std = (torch.tensor(source.pretrained_cfg[key]).view(3, 1, 1) for key in ("mean", "std"))
    expected = source.forward_features((pictures - mean) / std).mean(dim=(2, 3)).detach()
    found = fixed_stage(recipe).embed_features(pictures.numpy())
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_an_unknown_backbone_is_named():
    with pytest.raises(StenellaError, match="no model named 'resnet1001'"):
        networks.build_network(small("mobilenet", 32, name="resnet1001"))
