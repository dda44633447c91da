"""Where someone whom only depth sees is placed in the colour image."""

from dataclasses import replace

import numpy as np
import pytest

from actspot.core.options import PipelineOptions
from actspot.model.file import load_model
from actspot.pipeline.loop import Pipeline
from actspot.sources.base import StreamInfo
from actspot.sources.kinect_calibration import KinectCalibration
from actspot.sources.opening import open_source


def test_a_box_follows_the_colour_cameras_calibration():
    camera = KinectCalibration().color_camera(1280, 720)
    with open_source("demo") as source:
        source.info = replace(source.info, color=StreamInfo(1280, 720, 30, camera=camera))
        with Pipeline(source.info, load_model(), PipelineOptions()) as pipeline:
            result = next(result for result in pipeline.run(source) if result.people and result.frame.time > 1)
    (person,), frame = result.people, result.frame
    stride = -(-frame.depth.shape[1] // person.silhouette.shape[1])
    points = (frame.intrinsics.rays() * frame.depth[..., None] / 1000)[::stride, ::stride][person.silhouette]
    pixels = camera.project(points[points[:, 2] > 0]) / (1280, 720)
    assert person.box == pytest.approx(np.clip([*pixels.min(0), *pixels.max(0)], 0, 1), abs=0.01)
