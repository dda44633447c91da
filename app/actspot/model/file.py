"""The `.actspot` file: a zip of a versioned JSON manifest, ONNX graphs and takes. Reading runs and writes nothing."""

import io
import json
import re
import stat
import zipfile
import zlib
from functools import cache, lru_cache, partial
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from actspot.core.errors import ActspotError
from actspot.core.skeleton import JOINTS
from actspot.model.action_encoding import decode_action, encode_action
from actspot.model.kinds import CLASSIFIER_METHODS, ClassifierModel, Model, TaughtModel, TrainedModel
from actspot.model.take_encoding import decode_take, encode_take
from actspot.model.takes import MAX_TAKE_SECONDS, ActionKind, TaughtAction

FORMAT = 2  # 1 lacks the feature version, the skeleton, and two fields of each action
MAX_BYTES = 256 * 2**20  # unpacked
_MAX_MANIFEST_BYTES = 8 * 2**20
_MANIFEST, _CLASSIFIER = "manifest.json", "classifier.onnx"
_GRAPHS = ("joints", "fusion", "edmm")  # a model without the last works on poses alone
# The key by which an ONNX tensor names another file, after its length in any spelling that protobuf accepts.
_EXTERNAL_DATA = re.compile(rb"location(?:(?<=\x08location)|(?<=[\x80\x88]\x00location))")
_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


def load_model(path: Path | None = None) -> Model:
    """With no path, the shipped model."""
    return _load(path) if path else shipped_model()


@cache
def shipped_model() -> TrainedModel:
    model = _load(Path(str(files("actspot.models") / "default.actspot")))
    assert isinstance(model, TrainedModel)
    return model


def describe_model_file(path: Path) -> dict[str, object]:
    facts = load_model(path).describe()
    with zipfile.ZipFile(path) as archive:
        return facts | {"format": json.loads(archive.read(_MANIFEST))["format"]}


def encode_model(model: Model) -> bytes:
    entries: dict[str, bytes] = {}
    manifest = {"format": FORMAT, "skeleton": JOINTS} | _manifest(model, entries)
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


def _load(path: Path) -> Model:
    try:
        if not (path.is_dir() or stat.S_ISREG(path.stat().st_mode)):
            raise ActspotError(f"{path} is a device or a pipe, not a model. Give an .actspot file.")
        if path.stat().st_size > MAX_BYTES:
            raise ActspotError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a model.")
        return _decode(path.read_bytes(), path)
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise ActspotError(f"Cannot read the model {path}: {error.strerror}. Check the path.") from error
    except _DAMAGE + _NONSENSE as error:
        raise ActspotError(f"{path} is damaged, or is no actspot model. Copy or make it again.") from error


@lru_cache(maxsize=1)  # a batch loads the same model for every file
def _decode(content: bytes, path: Path) -> Model:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.filename = str(path)  # for messages
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ActspotError(f"{path} unpacks to more than {MAX_BYTES >> 20} MB, the limit for a model.")
        manifest = json.loads(_read(archive, _MANIFEST, _MAX_MANIFEST_BYTES))
        if (format := int(manifest["format"])) > FORMAT:
            raise ActspotError(f"{path} was made by a newer actspot (format {format}). Upgrade actspot.")
        if format > 1 and tuple(manifest["skeleton"]) != JOINTS:
            raise ActspotError(f"{path} was made for other joints than this actspot tracks. Upgrade actspot.")
        return (_taught if "lessons" in manifest else _with_networks)(manifest, archive, format)


def _manifest(model: Model, entries: dict[str, bytes]) -> dict[str, object]:
    """Also adds the model's graphs and takes to `entries`."""
    match model:
        case TrainedModel():
            entries |= {f"{name}.onnx": graph for name, graph in model.graphs.items()}
        case ClassifierModel():
            entries[_CLASSIFIER] = model.graph
        case TaughtModel():
            return _taught_manifest(model, entries)
    return model.describe() | {"actions": list(map(encode_action, model.actions))}


def _with_networks(manifest: dict[str, Any], archive: zipfile.ZipFile, format: int) -> TrainedModel | ClassifierModel:
    name, threshold, training = str(manifest["name"]), float(manifest["threshold"]), dict(manifest["training"])
    actions = tuple(decode_action(entry, format) for entry in manifest["actions"])
    if not 0 < threshold < 1 or not 0 < len(actions) == len({action.name for action in actions}):
        raise ValueError("bad threshold or actions")
    classifier, features = manifest.get("classifier"), int(manifest["features"]) if format > 1 else 1
    if features not in (ClassifierModel if classifier else TrainedModel).FEATURE_VERSIONS:
        raise ActspotError(f"{archive.filename} expects features of version {features}. Upgrade actspot.")
    if classifier:
        method, longest = classifier["method"], float(classifier["longest"])
        order = tuple(classifier.get("stream_order", ()))
        if method not in CLASSIFIER_METHODS or not 0 < longest <= MAX_TAKE_SECONDS or set(order) - {"depth", "pose"}:
            raise ValueError("bad classifier")
        graph = _graph(archive, _CLASSIFIER)
        return ClassifierModel(name, actions, method, graph, longest, threshold, training, features, order)
    networks = _GRAPHS if "depth" in manifest["streams"] else _GRAPHS[:-1]
    graphs = {network: _graph(archive, f"{network}.onnx") for network in networks}
    slope, offset = map(float, manifest.get("calibration", (1, 0)))
    if not (0 < slope < 100 and abs(offset) < 100):
        raise ValueError("bad calibration")
    return TrainedModel(name, actions, graphs, threshold, training, features, (slope, offset))


def _graph(archive: zipfile.ZipFile, name: str) -> bytes:
    if _EXTERNAL_DATA.search(graph := _read(archive, name)):
        raise ActspotError(f"{archive.filename} has a network that reads other files. A model must hold all its data.")
    return graph


def _taught_manifest(model: TaughtModel, entries: dict[str, bytes]) -> dict[str, object]:
    """The shipped model is named and not copied, so that the file goes on working with each release's networks."""
    base = model.base and ("shipped" if model.base.graphs == shipped_model().graphs else _manifest(model.base, entries))
    taught_actions = [
        {
            "action": encode_action(taught.action),
            "kind": taught.kind,
            "takes": [encode_take(take, entries) for take in taught.takes],
        }
        for taught in model.taught_actions
    ]
    counterexamples = [encode_take(take, entries) for take in model.counterexamples]
    return {"name": model.name, "base": base, "lessons": taught_actions, "counterexamples": counterexamples}


def _taught(manifest: dict[str, Any], archive: zipfile.ZipFile, format: int) -> TaughtModel:
    unread = set(archive.namelist())

    def read_once(name: str) -> bytes:  # or one entry could stand for any number of takes
        unread.remove(name)
        return _read(archive, name)

    take = partial(decode_take, read=read_once)
    taught_actions = tuple(
        TaughtAction(decode_action(entry["action"], format), _kind(entry), tuple(map(take, entry["takes"])))
        for entry in manifest["lessons"]
    )
    if any(max(take.seconds for take in taught.takes) > MAX_TAKE_SECONDS + 1 for taught in taught_actions):
        raise ValueError("bad take")
    counterexamples, base = tuple(map(take, manifest["counterexamples"])), manifest["base"]
    base = None if base is None else shipped_model() if base == "shipped" else _with_networks(base, archive, format)
    if isinstance(base, ClassifierModel):
        raise ValueError("bad base")
    try:
        return TaughtModel(str(manifest["name"]), taught_actions, counterexamples, base)
    except ActspotError as error:
        raise ValueError("bad taught actions") from error


def _kind(entry: dict[str, Any]) -> ActionKind:
    kind: ActionKind = entry["kind"] if "kind" in entry else "pose" if entry["held"] else "movement"  # format 1
    if kind not in get_args(ActionKind):
        raise ValueError("bad kind")
    return kind


def _read(archive: zipfile.ZipFile, name: str, max_bytes: int = MAX_BYTES) -> bytes:
    info = archive.getinfo(name)
    # zipfile unpacks the other methods without a bound.
    if info.file_size > max_bytes or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("bad entry")
    with archive.open(info) as entry:
        return entry.read(info.file_size + 1)  # never more than the size that was checked
