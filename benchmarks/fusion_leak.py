"""What joint-dynamics would report on MSR Action3D's AS1-3 if its fusion were trained as in its authors' code.

    python benchmarks/fusion_leak.py DATA/MSR-Action3D

There, each half of the subjects is scored by SVMs of the other half; the network trains on a random half of all those
scores; and accuracy is taken over all of them, those that it trained on included. This is no accuracy on new people.
"""

import argparse
from pathlib import Path

import numpy as np

from actspot.training.datasets import kinect_set
from actspot.training.papers.joint_dynamics import ITERATIONS, papers_view
from actspot.training.papers.svm_fusion import TrainingLabels, fusion_network
from actspot.training.protocols import folds_of

SEEDS = 10


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    clips = kinect_set(parser.parse_args().folder)
    view, accuracies = papers_view(clips), []
    for fold in folds_of("action-sets", clips):
        samples = [sample for sample in clips.samples if sample.action in fold.actions]
        seen = view.seen(samples)
        labels = np.array([fold.actions.index(samples[row].action) for row in seen])
        halves = TrainingLabels(labels, np.array([samples[row].subject % 2 for row in seen]), len(fold.actions))
        scores = np.hstack([halves.out_of_fold(features) for features in view.features(list(seen.values()))])
        by_seed = []
        for seed in range(SEEDS):
            half = np.random.default_rng(seed).permutation(len(labels))[: len(labels) // 2]
            network = fusion_network(scores[half], labels[half], seed, ITERATIONS)
            by_seed.append(100 * network.score(scores, labels))
        print(f"{fold.name}: {np.mean(by_seed):.1f} %")
        accuracies.append(by_seed)
    means = np.mean(accuracies, 0)
    print(f"mean: {means.mean():.1f} %, with a standard deviation of {means.std(ddof=1):.1f} over {SEEDS} seeds")


if __name__ == "__main__":
    main()
