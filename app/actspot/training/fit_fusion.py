"""Trains the fusion head on performances that neither branch has seen, with streams dropped in turn."""

from collections.abc import Sequence

import numpy as np
import torch

from actspot.recognition.detector import KeypointSequence
from actspot.recognition.neural.networks import Networks
from actspot.recognition.neural.scorer import Scorer
from actspot.training.catalogue import BUILT_IN
from actspot.training.datasets import DepthClip
from actspot.training.networks import FusionHead
from actspot.training.optimise import fit, set_loss, tensor
from actspot.training.synthesis import virtual_sensor
from actspot.training.synthesis.streams import Splicer
from actspot.training.synthesis.virtual_webcam import in_image
from actspot.training.targets import targets


def fit_fusion(networks: Networks, recordings: Sequence[DepthClip], splicer: Splicer) -> FusionHead:
    """`splicer` adds simulated figures, for the actions and the idling that were never recorded in depth.

    Poses alone pass through as they are: the joint network has learnt from far more of them than there are here.
    """
    rng = splicer.rng
    performances = [virtual_sensor.recorded_performance(recording, rng) for recording in 3 * list(recordings)]
    performances += [virtual_sensor.figure_performance(splicer.stream(6), rng) for _ in range(len(recordings) // 2)]
    logits, labels = [], []
    for performance in performances:
        ticks = len(performance.joints)
        pose = KeypointSequence(*in_image(performance.joints, rng))
        depth = virtual_sensor.filmed(networks.run_edmm, performance, rng)
        logits.append(Scorer(networks).push(depth, pose, ticks).branch_logits)
        labels.append(targets(performance.spans, ticks, BUILT_IN).event)
    all_logits, all_labels = tensor(np.concatenate(logits)), tensor(np.concatenate(labels))
    cases = [all_logits.new_tensor(case).expand(len(all_labels), 2) for case in ((1.0, 0.0), (1.0, 1.0))]
    head = FusionHead()

    def loss(_progress: float) -> torch.Tensor:
        losses = [set_loss(head(all_logits, case), all_labels, smoothing=0).mean() for case in cases]
        return torch.stack(losses).sum()

    head = fit(head, loss, 120, 1e-2, "fusion head")
    # Simulated poses are more reliable than real ones. With the weight that they earn here, a real pose that misses an
    # action would outvote a depth stream that is sure of it.
    with torch.no_grad():
        head.weights[2, 1:] = head.weights[2, 1:].mean()
    return head
