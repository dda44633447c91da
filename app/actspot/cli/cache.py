"""`actspot cache`: the poses that are kept from earlier analyses."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clear", action="store_true", help="remove all the poses that are kept")
    parser.add_argument("--limit", type=_megabytes, metavar="MB", help="keep at most so much from now on; 0 keeps none")


def run(args: argparse.Namespace) -> int:
    from actspot.pipeline.cache_folder import VARIABLE, CacheFolder, save_limit

    if args.limit is not None:
        save_limit(args.limit)
    folder = CacheFolder.configured()
    if args.clear or args.limit is not None:
        folder.trim(0 if args.clear else args.limit)
    sizes = folder.sizes().values()
    print(f"folder      {folder.path}")
    print(f"entries     {len(sizes)}, {sum(sizes) / 1e6:.1f} MB")
    off = f"off, by {VARIABLE}" if os.environ.get(VARIABLE) == "off" else "off"
    print(f"limit       {f'{folder.megabytes} MB' if folder.megabytes else off}")
    return 0


def _megabytes(text: str) -> int:
    if not text.isdecimal() or len(text) > 9:
        raise argparse.ArgumentTypeError("give whole megabytes, such as 500, or 0 to turn the cache off")
    return int(text)
