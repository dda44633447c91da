"""The `.actspot` file: a zip of a versioned JSON manifest, ONNX graphs and takes. Reading runs and writes nothing."""

import io
import json
import re
import stat
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from actspot.core.actions import Action
from actspot.core.errors import ActspotError
from actspot.core.skeleton import JOINT_COUNT
from actspot.model.take_encoding import decode_take, encode_take
from actspot.model.takes import MAX_TAKE_SECONDS, MAX_TAKES, MAX_TOTAL_COUNTEREXAMPLE_SECONDS, Take, TaughtAction

FORMAT = 1
MAX_BYTES = 256 * 2**20  # unpacked
_MAX_MANIFEST_BYTES = 8 * 2**20
_MANIFEST, _CLASSIFIER = "manifest.json", "classifier.onnx"
_METHODS = ("edmm-cnn", "dmm-cnn", "joint-dynamics")
_GRAPHS = ("joints", "fusion", "edmm")  # a model without the last works on poses alone
# The key by which an ONNX tensor names another file, after its length in any spelling that protobuf accepts.
_EXTERNAL_DATA = re.compile(rb"location(?:(?<=\x08location)|(?<=[\x80\x88]\x00location))")
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


@dataclass(frozen=True)
class Classifier:
    """One paper's method. It names a whole movement, and has no answer for "no action"."""

    method: str
    graph: bytes = field(repr=False)  # from the method's features to logits
    longest: float  # seconds: few of its training clips were longer

    @property
    def needs_depth(self) -> bool:
        return self.method != "joint-dynamics"


@dataclass(frozen=True)
class Model:
    """Trained, with graphs; a paper's `classifier`; or taught, with lessons and perhaps a trained `base`."""

    name: str
    actions: tuple[Action, ...]
    graphs: Mapping[str, bytes] = field(repr=False)
    threshold: float  # the score at which an action is reported, at the middle sensitivity
    training: Mapping[str, Any]  # how it was made
    taught_actions: tuple[TaughtAction, ...] = field(default=(), repr=False)
    counterexamples: tuple[Take, ...] = field(default=(), repr=False)
    base: "Model | None" = field(default=None, repr=False)
    classifier: Classifier | None = None

    @property
    def trained(self) -> "Model | None":
        """The part whose actions are recognised by the default recipe's networks."""
        return self.base if self.taught_actions or self.classifier else self

    def check_extendable(self) -> None:
        if self.classifier:
            raise ActspotError(
                f"{self.name} is a paper's classifier, which cannot be taught more actions. "
                "Extend the default model, or train this one again with the new clips."
            )

    @property
    def streams(self) -> tuple[str, ...]:
        if self.classifier and self.classifier.needs_depth:
            return ("depth",)
        return ("pose",) if self.trained and "edmm" not in self.trained.graphs else ("depth", "pose")

    def describe(self) -> dict[str, object]:
        facts: dict[str, object] = {
            "name": self.name,
            "format": FORMAT,
            "streams": list(self.streams),
            "actions": [action.name for action in self.actions],
        }
        if self.classifier:
            facts["classifier"] = {"method": self.classifier.method, "longest": self.classifier.longest}
        if not self.taught_actions:
            return facts | {"threshold": self.threshold, "training": dict(self.training)}
        return facts | {
            "extends": self.base and self.base.name,
            "taught": {each.action.name: {"held": each.held, "takes": len(each.takes)} for each in self.taught_actions},
            "counterexamples": len(self.counterexamples),
        }


def taught_model(
    name: str, taught_actions: Sequence[TaughtAction], counterexamples: Sequence[Take] = (), base: Model | None = None
) -> Model:
    """The taught actions come last. One that has the name of an action of `base` takes its place."""
    names = {taught_action.action.name for taught_action in taught_actions}
    if not 0 < len(names) == len(taught_actions):
        raise ActspotError("A taught model needs at least one action, and each action a name of its own.")
    if sum(len(taught_action.takes) for taught_action in taught_actions) + len(counterexamples) > MAX_TAKES:
        raise ActspotError(f"A model holds at most {MAX_TAKES} takes. Three to five of each action are enough.")
    if sum(take.seconds for take in counterexamples) > MAX_TOTAL_COUNTEREXAMPLE_SECONDS:
        raise ActspotError(
            f"A model holds at most {MAX_TOTAL_COUNTEREXAMPLE_SECONDS // 60} minutes of counter-examples. "
            "Keep the parts that set off false events."
        )
    kept = [action for action in (base.actions if base else ()) if action.name not in names]
    actions = (*kept, *(taught_action.action for taught_action in taught_actions))
    return Model(
        name, actions, {}, base.threshold if base else 0.5, {}, tuple(taught_actions), tuple(counterexamples), base
    )


def load_model(path: Path | None = None) -> Model:
    """With no path, the shipped model."""
    path = path or Path(str(files("actspot.models") / "default.actspot"))
    try:
        if not (path.is_dir() or stat.S_ISREG(path.stat().st_mode)):
            raise ActspotError(f"{path} is a device or a pipe, not a model. Give an .actspot file.")
        if path.stat().st_size > MAX_BYTES:
            raise ActspotError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a model.")
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise ActspotError(f"{path} unpacks to more than {MAX_BYTES >> 20} MB, the limit for a model.")
            manifest = json.loads(_read(archive, _MANIFEST, _MAX_MANIFEST_BYTES))
            if (version := int(manifest["format"])) > FORMAT:
                raise ActspotError(f"{path} was made by a newer actspot (format {version}). Upgrade actspot.")
            return _taught(manifest, archive) if "lessons" in manifest else _trained(manifest, archive)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ActspotError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error
    except _DAMAGE + _NONSENSE as error:
        raise ActspotError(f"{path} is damaged, or is no actspot model. Copy or make it again.") from error


def encode_model(model: Model) -> bytes:
    entries: dict[str, bytes] = {}
    manifest = _taught_manifest(model, entries) if model.taught_actions else _trained_manifest(model, entries)
    entries = {_MANIFEST: json.dumps(manifest).encode()} | entries
    if sum(map(len, entries.values())) > MAX_BYTES:
        raise ActspotError(f"The model would be over {MAX_BYTES >> 20} MB, the limit. Use fewer or shorter takes.")
    if len(entries[_MANIFEST]) > _MAX_MANIFEST_BYTES:
        raise ActspotError(
            f"The model's list of actions would be over {_MAX_MANIFEST_BYTES >> 20} MB, the limit. "
            "Use fewer or shorter actions."
        )
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)  # undated, so equal models are equal
    return content.getvalue()


def _trained_manifest(model: Model, entries: dict[str, bytes]) -> dict[str, object]:
    entries |= {f"{name}.onnx": graph for name, graph in model.graphs.items()}
    entries |= {_CLASSIFIER: model.classifier.graph} if model.classifier else {}
    return model.describe() | {"actions": list(map(_action_facts, model.actions))}


def _trained(manifest: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    actions = tuple(_action(**entry) for entry in manifest["actions"])
    threshold = float(manifest["threshold"])
    if not 0 < threshold < 1 or not 0 < len(actions) == len({action.name for action in actions}):
        raise ValueError("bad threshold or actions")
    model = Model(str(manifest["name"]), actions, {}, threshold, dict(manifest["training"]))
    if facts := manifest.get("classifier"):
        method, longest = facts["method"], float(facts["longest"])
        if method not in _METHODS or not 0 < longest <= MAX_TAKE_SECONDS:
            raise ValueError("bad classifier")
        return replace(model, classifier=Classifier(method, _graph(archive, _CLASSIFIER), longest))
    names = _GRAPHS if "depth" in manifest["streams"] else _GRAPHS[:-1]
    return replace(model, graphs={name: _graph(archive, f"{name}.onnx") for name in names})


def _graph(archive: zipfile.ZipFile, name: str) -> bytes:
    if _EXTERNAL_DATA.search(graph := _read(archive, name)):
        raise ActspotError(f"{archive.filename} has a network that reads other files. A model must hold all its data.")
    return graph


def _taught_manifest(model: Model, entries: dict[str, bytes]) -> dict[str, object]:
    """The shipped model is named and not copied, so that the file goes on working with each release's networks."""
    base = model.base and (
        "shipped" if model.base.graphs == load_model().graphs else _trained_manifest(model.base, entries)
    )
    taught_actions = [
        {
            "action": _action_facts(each.action),
            "held": each.held,
            "takes": [encode_take(t, entries) for t in each.takes],
        }
        for each in model.taught_actions
    ]
    others = [encode_take(take, entries) for take in model.counterexamples]
    return {"name": model.name, "format": FORMAT, "base": base, "lessons": taught_actions, "counterexamples": others}


def _taught(manifest: dict[str, Any], archive: zipfile.ZipFile) -> Model:
    unread = set(archive.namelist())

    def read_once(name: str) -> bytes:  # or one entry could stand for any number of takes
        unread.remove(name)
        return _read(archive, name)

    take = partial(decode_take, read=read_once)
    taught_actions = [
        TaughtAction(_action(**each["action"]), bool(each["held"]), tuple(map(take, each["takes"])))
        for each in manifest["lessons"]
    ]
    if any(
        max(take.seconds for take in taught_action.takes) > MAX_TAKE_SECONDS + 1 for taught_action in taught_actions
    ):
        raise ValueError("bad take")
    others, base = list(map(take, manifest["counterexamples"])), manifest["base"]
    base = None if base is None else load_model() if base == "shipped" else _trained(base, archive)
    try:
        return taught_model(str(manifest["name"]), taught_actions, others, base)
    except ActspotError as error:
        raise ValueError("bad lessons") from error


def _read(archive: zipfile.ZipFile, name: str, most: int = MAX_BYTES) -> bytes:
    info = archive.getinfo(name)
    # zipfile unpacks the other methods without a bound.
    if info.file_size > most or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("bad entry")
    with archive.open(info) as entry:
        return entry.read(info.file_size + 1)  # never more than the size that was checked


def _action_facts(action: Action) -> dict[str, object]:
    return vars(action) | {"prototype": action.prototype.astype(float).round(3).tolist()}


def _action(name: str, cyclic: bool, needs_legs: bool, joints: list[int], prototype: list[Any]) -> Action:
    motion = np.array(prototype, float)
    if (
        motion.shape[1:] != (JOINT_COUNT, 3)
        or not (np.abs(motion) < 1e3).all()
        or set(joints) - set(range(JOINT_COUNT))
    ):
        raise ValueError("bad prototype")
    return Action(str(name), bool(cyclic), bool(needs_legs), tuple(map(int, joints)), motion.astype(np.float32))
