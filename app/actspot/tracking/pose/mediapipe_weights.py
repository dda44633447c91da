"""MediaPipe's pose weights. Current wheels carry none, so they are taken once from an older wheel of Google's."""

import hashlib
import io
import logging
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import platformdirs

from actspot.core.errors import ActspotError

_WHEEL = ("mediapipe==0.10.21", "--platform=manylinux_2_28_x86_64", "--python-version=3.11", "--only-binary=:all:")
_DETECTOR = "pose_detection/pose_detection.tflite", "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c"
_LANDMARKS = (
    "pose_landmark/pose_landmark_full.tflite",
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
)
_FILE_NAME = "pose_landmarker_full.task"
_LANDMARKS_ENTRY = "pose_landmarks_detector.tflite"
_PRESENCE, _MASK = 1, 2  # among the landmark network's outputs
_SUBGRAPHS_FIELD = _OUTPUTS_FIELD = 8  # in TFLite's tables of a model and of a subgraph
_REMEDY = "Connect to the internet once, or give --pose-model FILE.task."

log = logging.getLogger("actspot")


def cached_pose_model() -> Path | None:
    """The weights, if a desktop bundle holds them or they have been fetched."""
    places = (Path(__file__).with_name(_FILE_NAME), _cache() / _FILE_NAME)
    return next((path for path in places if path.is_file()), None)


def ensure_pose_model() -> Path:
    if path := cached_pose_model():
        return path
    log.info("Fetching MediaPipe's pose weights with pip (36 MB, once).")
    _cache().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_cache()) as folder:
        command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--no-input", "--retries=1"]
        result = subprocess.run([*command, "--dest", folder, *_WHEEL], capture_output=True, text=True, errors="replace")
        if result.returncode:
            reason = result.stderr.strip().rpartition("\n")[2]
            raise ActspotError(f"pip could not fetch the pose weights ({reason}). {_REMEDY}")
        draft = Path(folder, _FILE_NAME)
        assemble(next(Path(folder).glob("*.whl")), draft)
        return draft.replace(_cache() / _FILE_NAME)


def assemble(wheel_path: Path, task_path: Path) -> None:
    """Write the bundle that PoseLandmarker loads: an uncompressed zip of the two networks."""
    with zipfile.ZipFile(wheel_path) as wheel:
        detector, landmarks = (_checked(wheel, *entry) for entry in (_DETECTOR, _LANDMARKS))
    with zipfile.ZipFile(task_path, "w") as task:
        task.writestr("pose_detector.tflite", detector)
        task.writestr(_LANDMARKS_ENTRY, _with_metadata(landmarks))


def without_mask(bundle: bytes) -> bytes:
    """The bundle with its segmentation mask unhooked. The poses are the same to the bit, in 60 % of the time.

    MediaPipe computes every output of a network, wanted or not, but skips the layers that lead to none.
    """
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(bundle)) as given, zipfile.ZipFile(result, "w") as task:
        for name in given.namelist():
            network = bytearray(given.read(name))
            if name == _LANDMARKS_ENTRY:
                outputs = _outputs_of(network)
                outputs[_MASK] = outputs[_PRESENCE]
            task.writestr(name, network)
    return result.getvalue()


def _outputs_of(network: bytearray) -> Any:
    """A view of a TFLite network's list of outputs. MediaPipe's own reader of the format is slow to import."""
    from flatbuffers import Table, number_types

    model = Table(network, int.from_bytes(network[:4], "little"))
    graph = Table(network, model.Indirect(model.Vector(model.Offset(_SUBGRAPHS_FIELD))))
    return graph.GetVectorAsNumpy(number_types.Int32Flags, graph.Offset(_OUTPUTS_FIELD))


def _cache() -> Path:
    return platformdirs.user_cache_path("actspot", appauthor=False)


def _checked(wheel: zipfile.ZipFile, name: str, digest: str) -> bytes:
    data = wheel.read(f"mediapipe/modules/{name}")
    if hashlib.sha256(data).hexdigest() != digest:
        raise ActspotError(f"The fetched pose weights fail their checksum. Check pip's index. {_REMEDY}")
    return data


def _with_metadata(network: bytes) -> bytes:
    """Declare the input an RGB image scaled to 0..1, as the Tasks API demands."""
    from mediapipe.tasks.metadata import metadata_schema_py_generated as meta
    from mediapipe.tasks.metadata import schema_py_generated as tflite

    model = tflite.ModelT.InitFromObj(tflite.Model.GetRootAsModel(network, 0))
    scaling = meta.ProcessUnitT()
    scaling.optionsType, scaling.options = meta.ProcessUnitOptions.NormalizationOptions, meta.NormalizationOptionsT()
    scaling.options.mean, scaling.options.std = [0.0], [255.0]
    image = meta.TensorMetadataT()
    image.name, image.content, image.processUnits = "image", meta.ContentT(), [scaling]
    image.content.contentPropertiesType = meta.ContentProperties.ImageProperties
    image.content.contentProperties = meta.ImagePropertiesT()
    image.content.contentProperties.colorSpace = meta.ColorSpaceType.RGB
    graph = meta.SubGraphMetadataT()
    graph.inputTensorMetadata = [image]
    graph.outputTensorMetadata = [meta.TensorMetadataT() for _ in model.subgraphs[0].outputs]
    description = meta.ModelMetadataT()
    description.subgraphMetadata, description.minParserVersion = [graph], "1.0.0"
    buffer, entry = tflite.BufferT(), tflite.MetadataT()
    buffer.data = list(_packed(description, b"M001"))
    entry.name, entry.buffer = "TFLITE_METADATA", len(model.buffers)
    model.buffers.append(buffer)
    model.metadata = [*(model.metadata or []), entry]
    return _packed(model, b"TFL3")


def _packed(table: Any, identifier: bytes) -> bytes:
    import flatbuffers

    builder = flatbuffers.Builder(0)
    builder.Finish(table.Pack(builder), identifier)
    return bytes(builder.Output())
