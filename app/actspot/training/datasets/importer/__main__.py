"""`python -m actspot.training.datasets.importer CLONES DATA/motion`"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from actspot.core.errors import ActspotError
from actspot.training.datasets.importer.sets import REPOSITORIES, SETS, SourceClip
from actspot.training.motion import RATE


def write_set(folder: Path, clips: Iterable[SourceClip]) -> None:
    """A keypoint file at `RATE` for each clip, its events if it has any, and the set's clips.csv."""
    index = {}
    for clip in clips:
        times = np.arange(clip.time[0], clip.time[-1], 1 / RATE)
        if len(times) < RATE // 3:
            continue
        source = np.interp(times, np.maximum.accumulate(clip.time), np.arange(len(clip.time)))
        before, share = np.minimum(source.astype(int), len(clip.time) - 2), source[:, None, None]
        joints = clip.joints[before] + (clip.joints[before + 1] - clip.joints[before]) * (share - before[:, None, None])
        visible = (
            np.ones(joints.shape[:2], bool) if clip.visible is None else clip.visible[before] & clip.visible[before + 1]
        )
        path = folder / f"subject{clip.subject:02}" / f"{clip.name}.npz"
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(path, time=times - times[0], joints=joints.astype(np.float32), visible=visible)
        if clip.events:
            rows = [f"{label},{start - times[0]:.3f},{end - times[0]:.3f}\n" for label, start, end in clip.events]
            path.with_suffix(".csv").write_text("action,start,end\n" + "".join(rows))
        index[path] = f"{path.relative_to(folder).as_posix()},{clip.subject},{clip.label},{len(times) / RATE:.2f}\n"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "clips.csv").write_text("file,subject,label,seconds\n" + "".join(index[path] for path in sorted(index)))


def main(arguments: Sequence[str] | None = None) -> None:
    repositories = "\n".join(f"  {name} at {commit}" for name, commit in REPOSITORIES.items())
    parser = argparse.ArgumentParser(
        "python -m actspot.training.datasets.importer",
        description="Convert public motion data to keypoint files.",
        epilog=f"The GitHub repositories:\n{repositories}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("clones", type=Path, help="holds a clone of each repository, in a folder named OWNER+NAME")
    parser.add_argument("output", type=Path, help="gets a folder for each set")
    parser.add_argument("--sets", nargs="+", choices=list(SETS), default=list(SETS), help="by default, all")
    args = parser.parse_args(arguments)
    try:
        for name in args.sets:
            write_set(args.output / name, SETS[name](args.clones))
    except ActspotError as error:
        parser.exit(1, f"{error}\n")


if __name__ == "__main__":
    main()
