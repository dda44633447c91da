"""A study: a folder of recordings, each with its review beside it."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from actspot.batch.recordings import find_recordings
from actspot.core.errors import ActspotError
from actspot.core.options import PipelineOptions, SourceOptions
from actspot.core.records import Event
from actspot.core.safe_files import Draft, check_distinct, write_output
from actspot.events.files import encode_events
from actspot.events.tables import table_format_of
from actspot.kinematics.repetitions import Repetition
from actspot.model.file import load_model
from actspot.study import tables
from actspot.study.analysis import AnalysedRecording, analyse, check_joint, with_source_options
from actspot.study.behaviours import STUDY_FILE
from actspot.study.review import ReviewFile, ReviewSummary

log = logging.getLogger("actspot")


class Study:
    """A folder of recordings, searched to any depth, with what has been analysed and reviewed of each.

    `recordings` maps each one's name, which is its path within the folder, to its `ReviewSummary`. The other methods
    read the files as they are at that moment.
    """

    def __init__(
        self, folder: Path, source: SourceOptions | None = None, options: PipelineOptions | None = None
    ) -> None:
        if not folder.is_dir():
            raise ActspotError(f"{folder} is not a folder. A study is a folder of recordings.")
        self.folder, self._source_options, self._options = folder, source, options or PipelineOptions()
        skipped = len(folder.parts)
        names = ("/".join(Path(path).parts[skipped:]) for path in find_recordings([str(folder)]))
        self.recordings: dict[str, ReviewSummary] = {name: self.file(name).summary() for name in names if name}
        if not self.recordings:
            raise ActspotError(f"{folder} is one recording, made of pictures. Open the folder above it as a study.")

    def file(self, name: str) -> ReviewFile:
        return ReviewFile(self.folder / name)

    def check_writable(self) -> None:
        try:
            Draft(self.folder / STUDY_FILE).close()
        except ActspotError as error:
            raise ActspotError(
                f"{self.folder} is read-only, so no analysis or correction can be kept in it. "
                "Copy the folder to a place where you can write, and open the copy."
            ) from error

    def analyse(self, again: bool = False, started: Callable[[str], object] = lambda name: None) -> list[str]:
        """Analyse and save the new recordings, or with `again` all that are not reviewed. Corrections stay.

        One that fails is logged, and the rest go on. Returns the names of those that failed.
        """
        self.check_writable()
        model, failed = load_model(self._options.model), []
        self._options.check_actions(model.action_names)
        for name in self.recordings:
            file = self.file(name)
            try:
                review = file.read()
                is_whole = review and review.analysis and file.read_tracks()
                if not is_whole or (again and review and not review.corrections.reviewed):
                    started(name)
                    earlier = with_source_options(
                        review, None if review and review.corrections.reviewed else self._source_options
                    )
                    analyse(str(file.recording), lambda: model, self._options, earlier).save(file)
                self.recordings[name] = file.summary()
            except ActspotError as error:
                log.warning("%s", error)
                self.recordings[name] = ReviewSummary("unreadable", problem=str(error))
                failed.append(name)
        return failed

    def events(self) -> list[Event]:
        """Of all recordings, with their corrections. Each one's `source` is its recording's name."""
        reviews = ((name, self.file(name).read()) for name in self.recordings)
        return [replace(event, source=name) for name, review in reviews if review for event in review.events]

    def repetitions(self, joint: str | None = None) -> list[Repetition]:
        """Of all analysed recordings."""
        found = ((name, self._repetitions(name, joint) or ()) for name in self.recordings)
        return [replace(each, event=replace(each.event, source=name)) for name, own in found for each in own]

    def export(self, path: Path | str, joint: str | None = None, *, complete: bool = True) -> list[Path]:
        """Write the counts by recording, person and action to `path`, and the events and the repetitions beside it.

        Returns where the three tables are. Unless `complete`, they leave earlier ones in place, as NAME.partial.csv.
        """
        path = Path(path)
        paths = [path, *(path.with_stem(f"{path.stem} {part}") for part in ("events", "repetitions"))]
        format = table_format_of(path)
        check_joint(joint)
        check_distinct(paths, [self.folder / name for name in self.recordings])
        summary, repetitions, events, unknown = [], [], [], []
        for name in self.recordings:
            file = self.file(name)
            state, review = file.summary().state, file.read()
            measured = self._repetitions(name, joint)
            summary += tables.summary_rows(name, state, review, measured)
            repetitions += [tables.repetition_row(each, name) for each in measured or ()]
            events += [replace(event, source=name) for event in review.events] if review else []
            unknown += [name] * (measured is None)
        if unknown:
            log.warning("Not analysed yet, and so incomplete in the tables: %d of the recordings.", len(unknown))
        contents = (
            tables.encode_table(path, tables.SUMMARY_COLUMNS, summary),
            encode_events(events, format),
            tables.encode_table(path, tables.REPETITION_COLUMNS, repetitions),
        )
        return [write_output(target, content, complete) for target, content in zip(paths, contents, strict=True)]

    def _repetitions(self, name: str, joint: str | None) -> list[Repetition] | None:
        saved = saved_analysis(self.file(name))
        return saved.repetitions(joint) if saved else None


def saved_analysis(file: ReviewFile) -> AnalysedRecording | None:
    review = file.read()
    tracks = file.read_tracks() if review and review.analysis else None
    return AnalysedRecording(review, tracks) if review and tracks else None


def analysis_of(source: str, source_options: SourceOptions | None, options: PipelineOptions) -> AnalysedRecording:
    """The saved analysis, unless options are given. Else a new one, with any saved corrections. Nothing is written."""
    file = ReviewFile(Path(source)) if Path(source).name and Path(source).exists() else None
    if file and source_options is None and options == PipelineOptions() and (saved := saved_analysis(file)):
        return saved
    return analyse(
        source,
        partial(load_model, options.model),
        options,
        with_source_options(file.read() if file else None, source_options),
    )
