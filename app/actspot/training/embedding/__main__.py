"""Rebuilds the motion embedding: python -m actspot.training.embedding DATA -o models/embedding.onnx"""

import argparse
from pathlib import Path

import numpy as np
import torch
from tqdm import trange

from actspot.core.errors import ActspotError
from actspot.core.safe_files import write_output
from actspot.training.embedding.export import embedding_graph, everyday_windows
from actspot.training.embedding.movements import recorded_movements
from actspot.training.embedding.network import Ensemble, fit_encoder
from actspot.training.embedding.pairs import Movement, Pairs, PairSampler

_GROUPS_AT_ONCE = 32
_ENCODERS = 2


def train(movements: list[Movement], groups: int, steps: int, rng: np.random.Generator) -> bytes:
    """The graph. Drawing a pair costs more than training on it, so all the `groups` of pairs are drawn beforehand."""
    torch.set_num_threads(1)
    torch.manual_seed(0)
    sampler = PairSampler(movements, rng)
    drawn = (sampler.draw(_GROUPS_AT_ONCE) for _ in trange(0, groups, _GROUPS_AT_ONCE, desc="pairs", mininterval=5))
    pairs = Pairs(*map(np.concatenate, zip(*drawn, strict=True)))
    ensemble = Ensemble(fit_encoder(pairs, steps, rng) for _ in range(_ENCODERS)).eval()
    return embedding_graph(ensemble, everyday_windows(movements, rng))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m actspot.training.embedding", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA", help="holds motion, UTD-MHAD and MSR-Action3D")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.onnx")
    parser.add_argument("--groups", type=int, default=12_800, help="of four pairs of movements")
    parser.add_argument("--steps", type=int, default=700, help="for each encoder")
    args, rng = parser.parse_args(), np.random.default_rng(0)
    try:
        write_output(args.output, train(recorded_movements(args.data, rng), args.groups, args.steps, rng))
    except ActspotError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
