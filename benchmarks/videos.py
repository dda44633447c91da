"""What a model finds in the real test videos, none of which was trained on.

python benchmarks/videos.py DATA [MODEL]
"""

import argparse
from collections import Counter
from pathlib import Path

import actspot

FOLDERS = ("KTH", "video/sit-stand", "video/exercise", "video/signs", "video/falls", "video/people")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path, nargs="?")
    args = parser.parse_args()
    for folder in FOLDERS:
        for path in sorted(path for path in (args.data / folder).iterdir() if path.suffix != ".txt"):
            messages = list(actspot.watch(path, model=args.model))
            people = len({message.person for message in messages})
            counts = Counter(message.event.action for message in messages if message.kind == "ended")
            print(f"{path.name:36} {people} seen:", ", ".join(f"{n} {action}" for action, n in counts.most_common()))


if __name__ == "__main__":
    main()
