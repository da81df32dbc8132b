"""How a run tells of its progress."""

from typing import TYPE_CHECKING

from playproof.records import AnyEvent, Setup, Trial

if TYPE_CHECKING:
    from playproof.models.doctor import Checkup


class Watcher:
    """Ignores everything; override what you want to see. Called on the run's own thread, so don't block."""

    def on_status(self, text: str) -> None:
        """What the run is busy with between trials."""

    def on_notice(self, text: str) -> None:
        """Something that the user should know."""

    def on_ready(self, setup: Setup, checkup: "Checkup") -> None:
        """A server passed the doctor."""

    def on_planned(self, trials: int) -> None:
        """So many trials are still to be played. Those on a server that has yet to be started are all counted."""

    def on_trial(self, trial: Trial) -> None:
        """A trial begins or resumes."""

    def on_event(self, trial: Trial, event: AnyEvent) -> None:
        """The event is stored, and `trial` includes it."""

    def on_stream(self, trial: Trial, pieces: int, doing: str) -> None:
        """So many pieces of an answer, about a token each, have come."""
