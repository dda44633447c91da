"""Saving and loading models, sound and otherwise."""

import io
import json
import os
import zipfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actspot.core.errors import ActspotError
from actspot.core.skeleton import JOINTS
from actspot.model.file import MAX_BYTES, encode_model, load_model
from actspot.model.takes import MAX_TOTAL_COUNTEREXAMPLE_SECONDS
from actspot.recognition.loaded_model import prepare_model
from actspot.teaching.draft import ModelDraft
from support.performers import model
from support.pupils import actions, doing, draft_of, take_of

JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.just("takes/0")
    | st.just(10**400),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@cache
def draft():
    taught = draft_of("zigzag", "t_pose", takes=1, streams=("depth", "pose"))
    return taught.with_more_counterexamples([take_of(doing("scratch"), streams=("depth",))])


def entries_of(taught):
    with zipfile.ZipFile(io.BytesIO(encode_model(taught))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, entries, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def loads_or_explains(path):
    try:
        prepare_model(load_model(path), ("depth", "pose"))
    except ActspotError as error:
        assert "\n" not in str(error)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "mine.actspot"


def test_a_saved_model_opens_whole_and_holds_no_network_and_no_picture(path):
    draft().save(path)
    loaded = load_model(path)
    assert loaded.describe() == draft().model("mine").describe()
    before, after = draft().taught_actions[0].takes[0], loaded.taught_actions[0].takes[0]
    for stream in ("pose", "depth"):
        assert np.abs(getattr(after, stream).joints - getattr(before, stream).joints).max() < 0.001
        assert (getattr(after, stream).visible == getattr(before, stream).visible).all()
    assert (after.grids.packed, after.grids.shape[1:]) == (before.grids.packed, (56, 56))
    assert {name.split("/")[0] for name in entries_of(loaded)} == {"manifest.json", "takes"}
    assert actions(loaded, doing("zigzag", "t_pose", seed=9)) == ["zigzag", "t_pose"]


def test_the_shipped_model_is_named_and_any_other_is_copied(path):
    replace(draft(), base=model()).save(path)
    assert not [name for name in zipfile.ZipFile(path).namelist() if name.endswith(".onnx")]
    assert len(load_model(path).actions) == len(model().actions) + 2
    poses_only = replace(model(), name="other", graphs={name: model().graphs[name] for name in ("joints", "fusion")})
    replace(draft(), base=poses_only).save(path)
    assert (load_model(path).base.graphs, load_model(path).streams) == (poses_only.graphs, ("pose",))


def test_a_file_of_format_1_still_works():
    kept = load_model(Path(__file__).parents[1] / "golden/taught_format_1.actspot")
    assert actions(kept, doing("zigzag", "t_pose", seed=9)) == ["zigzag", "t_pose"]


@given(st.text(min_size=1).filter(lambda name: name.strip() and name != "t_pose") | st.just("../../x\udcff"))
@settings(max_examples=10)
def test_a_name_may_be_any_text(path, name):
    draft().renamed("zigzag", name).save(path)
    assert ModelDraft.extending(load_model(path)).without("t_pose").model("").actions[0].name == name
    assert {file.suffix for file in path.parent.iterdir()} == {".actspot"}


def test_a_failed_save_leaves_the_earlier_file(path, monkeypatch):
    draft().save(path)
    before = path.read_bytes(), set(path.parent.iterdir())

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ActspotError, match="No space"):
        draft().without("zigzag").save(path)
    assert (path.read_bytes(), set(path.parent.iterdir())) == before


def test_a_model_states_its_features_and_skeleton_and_others_are_refused(path):
    entries = entries_of(model())
    manifest = json.loads(entries["manifest.json"])
    assert (manifest["features"], manifest["skeleton"]) == (model().feature_version, list(JOINTS))
    for change, message in ({"features": 99}, "features of version 99"), ({"skeleton": ["nose"]}, "other joints"):
        with pytest.raises(ActspotError, match=message):
            load_model(write(path, entries | {"manifest.json": json.dumps(manifest | change)}))


def test_format_1_gains_what_its_release_knew_by_name_and_keeps_it_when_saved(path):
    path.write_bytes(encode_model(load_model(Path(__file__).parents[1] / "golden/trained_format_1.actspot")))
    actions = {action.name: action for action in load_model(path).actions}
    assert load_model(path).feature_version == 1
    assert (actions["walk"].when_faster, actions["jog"].when_faster) == ((2.3, "jog"), None)
    assert (actions["sit_down"].in_games, actions["wave"].in_games) == ("if_chosen", "yes")


def test_a_newer_format_says_so(path):
    with pytest.raises(ActspotError, match="newer actspot"):
        load_model(write(path, {"manifest.json": '{"format": 3}'}))


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"format": NaN}', b'{"format": 1e999}', b"[" * 10**5, b"\xff"], ids=len
)
def test_a_manifest_that_is_none_is_damage(path, content):
    with pytest.raises(ActspotError, match="damaged"):
        load_model(write(path, {"manifest.json": content}))


def test_bombs_are_refused_unread(path):
    content = bytearray(write(path, {"manifest.json": b"{}"}).read_bytes())
    size_at = content.index(b"PK\x01\x02") + 24
    content[size_at : size_at + 4] = (MAX_BYTES + 1).to_bytes(4, "little")
    path.write_bytes(content)
    with pytest.raises(ActspotError, match="the limit"):
        load_model(path)
    entries = entries_of(draft().model("mine"))
    with pytest.raises(ActspotError, match="damaged"):  # zipfile would unpack this without a bound
        load_model(write(path, entries, zipfile.ZIP_BZIP2))
    manifest = json.loads(entries["manifest.json"])
    manifest["lessons"][0]["takes"] *= 100
    with pytest.raises(ActspotError, match="damaged"):
        load_model(write(path, entries | {"manifest.json": json.dumps(manifest)}))


def test_counterexamples_are_limited_in_all():
    take = draft().counterexamples[0]
    too_many = [take] * int(MAX_TOTAL_COUNTEREXAMPLE_SECONDS / take.seconds + 1)
    with pytest.raises(ActspotError, match="minutes of counter-examples"):
        replace(draft(), counterexamples=too_many).model("mine")


@given(st.sampled_from(["joints", "fusion", "edmm"]), st.integers(-600, 3000), st.integers(1, 255))
@settings(max_examples=30)
def test_a_damaged_graph_runs_or_gives_a_message_and_prints_nothing(capfd, name, place, flip):
    graph = bytearray(model().graphs[name])
    graph[place] ^= flip  # the steps are at its start, and its inputs and outputs at its end
    with suppress(ActspotError):
        prepare_model(replace(model(), graphs={**model().graphs, name: bytes(graph)}), ("depth", "pose"))
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["joints", "edmm"])
def test_weights_that_are_no_numbers_are_refused(name):
    onnx = pytest.importorskip("onnx", reason="needs the train extra")
    graph = onnx.load_from_string(model().graphs[name])
    for weights in graph.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            weights.raw_data = b"\xff" * len(weights.raw_data)
    with pytest.raises(ActspotError, match="damaged"):
        prepare_model(replace(model(), graphs={**model().graphs, name: graph.SerializeToString()}), ("depth", "pose"))


def test_a_graph_that_names_another_file_is_refused(path):
    onnx = pytest.importorskip("onnx", reason="needs the train extra")
    graph = onnx.load_from_string(model().graphs["fusion"])
    onnx.external_data_helper.convert_model_to_external_data(graph, location="weights.bin", size_threshold=0)
    content = graph.SerializeToString()
    for spelling in (content, content.replace(b"\x08location", b"\x88\x80\x00location")):
        path.write_bytes(encode_model(replace(model(), graphs={**model().graphs, "fusion": spelling})))
        with pytest.raises(ActspotError, match="reads other files"):
            load_model(path)


@given(st.data())
@settings(max_examples=100)
def test_damaged_bytes_give_a_message(path, data):
    content = bytearray(encode_model(draft().without("zigzag").model("mine")))
    for _ in range(data.draw(st.integers(1, 4))):  # the zip's directory is at its end
        content[data.draw(st.integers(-900, 900))] = data.draw(st.integers(0, 255))
    path.write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    loads_or_explains(path)


@given(st.data(), st.booleans())
@settings(max_examples=120)
def test_a_manifest_with_any_value_changed_loads_or_gives_a_message(path, data, trained):
    entries = dict(sound_entries(trained))
    manifest = node = json.loads(entries["manifest.json"])
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        node = node[key]
    node[key] = data.draw(JSON)
    loads_or_explains(write(path, entries | {"manifest.json": json.dumps(manifest)}))


@given(st.data())
def test_takes_of_any_numbers_load_or_give_a_message(path, data):
    entries = dict(sound_entries(False))
    name = data.draw(st.sampled_from(sorted(entries)[1:]))
    pattern = data.draw(st.binary(min_size=1, max_size=200))
    entries[name] = (pattern * len(entries[name]))[: data.draw(st.sampled_from([len(entries[name]), 0, 104, 208]))]
    entries["manifest.json"] = entries["manifest.json"].replace(b'"reader": "', b'"reader": "old')
    with np.errstate(all="raise", under="ignore"):
        loads_or_explains(write(path, entries))


@cache
def sound_entries(trained):
    if not trained:
        return entries_of(draft().model("mine"))
    return entries_of(replace(model(), actions=model().actions[:2], graphs=dict.fromkeys(model().graphs, b"no graph")))
