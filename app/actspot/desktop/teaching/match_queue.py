"""The places in a recording that resemble an action's takes, for the user to accept or reject in turn."""

from collections.abc import Sequence
from math import inf

from actspot.desktop.presenters.background_tasks import BackgroundTasks
from actspot.desktop.presenters.file_session import FileSession
from actspot.teaching.draft import ModelDraft
from actspot.teaching.search import Match, find_matches
from actspot.teaching.takes import PersonTrack, person_tracks


class MatchQueue:
    """Of one recording. It searches again in the background whenever the action or the draft has changed."""

    def __init__(self, file: FileSession, tasks: BackgroundTasks) -> None:
        self.file, self._tasks = file, tasks
        self.current: Match | None = None  # the one that the user is being shown
        self.searching = False
        self._people: list[PersonTrack] | None = None
        self._searched: tuple[ModelDraft, str] | None = None
        self._name: str | None = None
        self._found: list[Match] = []
        self._taken: Sequence[Match] = ()
        self._answered: list[tuple[str | None, Match]] = []
        self._pause_at = inf

    @property
    def waiting(self) -> list[Match]:
        """The likeliest first."""
        known = [*self._taken, *(match for name, match in self._answered if name == self._name)]
        return [match for match in self._found if not any(map(match.overlaps, known))]

    def update(self, draft: ModelDraft, name: str | None, taken: Sequence[Match]) -> None:
        """`taken` are the spans of this recording that are takes already."""
        name = name if name is not None and draft.find(name) else None
        if name != self._name:
            self._name, self._found, self._searched, self.current = name, [], None, None
        self._taken = taken
        measured = self._people is not None or not self.file.analysing
        if name is not None and measured and not self.searching and self._searched != (draft, name):
            self._search(draft, name)
        if self.file.position >= self._pause_at:
            self.file.player.play(False)
            self._pause_at = inf

    def play(self) -> None:
        """The current match, or else the likeliest."""
        self.current = self.current or next(iter(self.waiting), None)
        if self.current:
            self.file.player.play(False)
            self.file.player.seek(self.current.start)
            self.file.player.play(True)
            self._pause_at = self.current.end

    def advance(self) -> None:
        if self.current:
            self._answered.append((self._name, self.current))
            self.stop()
            self.play()

    def stop(self) -> None:
        if self.current:
            self.file.player.play(False)
        self.current, self._pause_at = None, inf

    def _search(self, draft: ModelDraft, name: str) -> None:
        store, speed = self.file.analysis.people, self.file.info.speed

        def work() -> list[Match]:
            if self._people is None:
                self._people = person_tracks((time * speed, people) for time, people in store.between(0, inf))
            found = find_matches(self._people, name, draft.taught_actions, draft.counterexamples)
            return [match._replace(start=match.start / speed, end=match.end / speed) for match in found]

        def done(found: list[Match]) -> None:
            self.searching = False
            if name == self._name:
                self._found = found

        self.searching, self._searched = True, (draft, name)
        self._tasks.start("matches", work, done)
