import json
from collections import Counter
from itertools import count, islice

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="needs the train extra")

from actspot.cli.main import main  # noqa: E402
from actspot.features.body_grid import CELLS, CHANNELS  # noqa: E402
from actspot.features.joints import FEATURES  # noqa: E402
from actspot.model.file import load_model  # noqa: E402
from actspot.model.kinds import TrainedModel  # noqa: E402
from actspot.recognition.neural.networks import Networks  # noqa: E402
from actspot.training import export  # noqa: E402
from actspot.training.calibration import platt_scaling  # noqa: E402
from actspot.training.fit_joints import _bag_losses  # noqa: E402
from actspot.training.joint_dataset import JointSample, ReplayBuffer  # noqa: E402
from actspot.training.networks import EdmmNetwork, FusionHead, JointNetwork  # noqa: E402
from actspot.training.optimise import fit  # noqa: E402
from actspot.training.targets import Bag  # noqa: E402


@pytest.fixture(scope="module")
def twins():
    """Networks in torch, and the same in ONNX Runtime."""
    torch.manual_seed(0)
    actions = load_model().actions
    edmm, joints, head = EdmmNetwork(len(actions)), JointNetwork(len(actions)), FusionHead()
    edmm(torch.randint(0, 255, (4, CHANNELS, CELLS, CELLS), dtype=torch.uint8))  # gives its normalisation statistics
    graphs = {
        "edmm": export.edmm_graph(edmm),
        "joints": export.joints_graph(joints),
        "fusion": export.fusion_graph(head, len(actions)),
    }
    return edmm, joints, head, Networks(TrainedModel("test", actions, graphs, 0.5, {}))


@torch.no_grad()
def test_run_time_scores_match_torchs(twins):
    edmm, joints, head, networks = twins
    rng = np.random.default_rng(0)
    maps = rng.integers(0, 255, (80, CHANNELS, CELLS, CELLS), np.uint8)
    features = rng.normal(size=(2, 80, FEATURES)).astype(np.float32)
    streams = rng.integers(0, 2, (80, 2)).astype(np.float32)

    places, _, _, edmm_logits, _ = edmm(torch.from_numpy(maps))
    joint_logits, timing, *_ = joints(torch.from_numpy(features), joints.initial_state(2))
    expected = head(torch.stack([edmm_logits, *joint_logits], 1), torch.from_numpy(streams)).exp()

    pasts = [networks.initial_state(), networks.initial_state()]
    for tick in range(80):  # one at a time, as a camera gives them
        reading = networks.run_edmm(maps[tick])
        logits = [reading.logits]
        for stream in (0, 1):
            row, times, pasts[stream], *_ = networks.run_joints(features[stream, tick : tick + 1], pasts[stream])
            logits.append(row[0])
            assert np.allclose(times[0], timing[stream, tick], atol=1e-4)
        assert np.allclose(reading.joints, places[tick], atol=1e-4)
        assert np.allclose(networks.fuse(np.array([logits]), streams[tick : tick + 1])[0], expected[tick], atol=1e-5)


@torch.no_grad()
def test_packed_samples_are_scored_as_if_each_were_alone(twins):
    _, joints, _, _ = twins
    features, ages = torch.randn(1, 90, FEATURES), torch.cat([torch.arange(30), torch.arange(60)])
    packed = joints(features, joints.initial_state(1), ages).event[:, 30:]
    assert torch.allclose(packed, joints(features[:, 30:], joints.initial_state(1)).event, atol=1e-4)


def test_a_bag_is_judged_by_its_best_run_of_ticks():
    chances = torch.tensor([0.9, 0.1, 0.5, 0.5, 0.1, 0.99, 0.99])
    log_probabilities = torch.stack([1 - chances, chances], 1).log()
    bags = [Bag(0, 4, np.array([False, True]), 2), Bag(5, 6, np.array([False, True]), 5)]
    assert _bag_losses(log_probabilities, bags).sum().item() == pytest.approx(-np.log(0.5 * 0.99), abs=1e-5)


def test_hard_samples_are_replayed_a_few_times_and_easy_ones_never(monkeypatch):
    monkeypatch.setattr("actspot.training.joint_dataset._REPLAY_BUFFER", 5)
    buffer, uses = ReplayBuffer((JointSample(number, None) for number in count()), np.random.default_rng(0)), Counter()
    for _ in range(30):
        batch = list(islice(buffer, 20))
        uses.update(sample.features for sample in batch)
        numbers = np.array([sample.features for sample in batch])
        buffer.keep_hardest(batch, (numbers % 10 == 0) - numbers % 2 / 2)
    assert {uses[number] for number in range(0, 100, 10)} == {4}
    assert np.mean([uses[number] for number in range(1, 100, 2)]) < 2


def test_calibration_lowers_an_overconfident_score():
    slope, offset = platt_scaling([(0.99, index % 5 > 0) for index in range(500)] + [(0.6, True), (0.6, False)] * 50)
    assert 1 / (1 + np.exp(-offset - slope * np.log(99))) == pytest.approx(0.8, abs=0.02)


def test_graphs_hold_no_paths():
    assert not any(b".py" in graph and b'File "' in graph for graph in load_model().graphs.values())


def test_the_optimiser_fits_a_convolution():
    torch.manual_seed(0)
    teacher, pupil, inputs = torch.nn.Conv2d(4, 8, 3), torch.nn.Conv2d(4, 8, 3), torch.randn(16, 4, 8, 8)
    wanted = teacher(inputs).detach()

    def loss(_progress=0):
        return (pupil(inputs) - wanted).square().mean()

    before = loss().item()
    fit(pupil, loss, 100, 0.02, "test")
    assert loss().item() < before / 50


def test_an_interrupted_training_ends_as_an_unbroken_one_does(tmp_path, monkeypatch):
    monkeypatch.setattr("actspot.training.optimise._SECONDS_A_CHECKPOINT", 0)

    def train(checkpoint, batches):
        torch.manual_seed(0)
        network, rng = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 4)), np.random.default_rng(0)

        def loss(_progress=0):
            if not batches:
                raise KeyboardInterrupt
            return (network(torch.tensor(rng.normal(size=(8, 4)), dtype=torch.float32)) - batches.pop()).square().mean()

        return fit(network, loss, 10, 0.02, "test", tmp_path / checkpoint, rng=rng)[1].weight

    with pytest.raises(KeyboardInterrupt):
        train("broken.pt", [1] * 6)
    assert torch.equal(train("broken.pt", [1] * 4), train("unbroken.pt", [1] * 10))


def test_the_built_in_recipe_runs_from_data_to_a_working_file(data_folder, tmp_path):
    path = tmp_path / "brief.actspot"
    command = ["train", str(data_folder), "--protocol", "development", "--effort", "0.001", "-o", str(path)]
    assert main(command) == 0
    model = load_model(path)
    assert [action.name for action in model.actions] == [action.name for action in load_model().actions]
    assert (model.streams, model.training["subjects"]) == (("depth", "pose"), "development")
    assert model.training["recipe"] == "built-in"
    assert Networks(model).classes == 40
    assert model.calibration != (1, 0)


def test_a_short_training_on_streams_beats_guessing(data_folder, capsys):
    command = ["evaluate", str(data_folder / "PRECOG"), "--recipe", "default", "--protocol", "development"]
    assert main([*command, "--effort", "0.1", "--json", "--no-report"]) == 0
    figures = json.loads(capsys.readouterr().out)
    assert figures["recipe"] == "detector"
    assert figures["accuracy"] > 0.5
    assert figures["cases"]["as recorded"]["f1"] > 0.3


def test_a_folder_without_data_is_named(tmp_path, capsys):
    assert main(["train", str(tmp_path), "-o", str(tmp_path / "model.actspot")]) == 1
    assert "has no UTD-MHAD" in capsys.readouterr().err
