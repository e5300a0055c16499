"""The work of each stage of a review job, from the bytes that the store holds to those that it is to hold."""

import hashlib
import json
import zlib
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from fairplay.calibration.calibration import find_calibration
from fairplay.intake.event import Case
from fairplay.intake.submission import Submission, receive
from fairplay.report.examine import examine, screen
from fairplay.report.record import assemble
from fairplay.report.schema import EventSummary, FieldCheck, Finding, Screening
from fairplay.report.wording import progress_of
from fairplay.settings import ReviewSettings
from fairplay.stats.field import field_check
from fairplay.stats.judge import Judge, open_judge
from games.scheduling import pausing, with_checkpoints
from store.reviews import ReviewTask

if TYPE_CHECKING:
    from models.inference.predictor import Predictor

_FIELD: TypeAdapter[FieldCheck | None] = TypeAdapter(FieldCheck | None)


class ReviewStages(ExitStack):
    """`pause` is called often, with the progress in words, and may let other tasks run before it returns."""

    def __init__(self, settings: ReviewSettings, pause: Callable[[str], None]) -> None:
        super().__init__()
        self._settings, self._pause = settings, pause
        self._judges: dict[str, Judge] = {}

    def run(self, task: ReviewTask, inputs: list[bytes]) -> dict[str, bytes]:
        """Return the task's outputs. Raises UserError."""
        first, *rest = inputs
        if task.stage == "read":
            with pausing(lambda: self._pause("")):  # not in later stages, as PyTorch's modes belong to the thread
                return self._read(first, Submission.model_validate_json(rest[0]), rest[1:])
        if task.stage == "report":
            findings = map(Finding.model_validate_json, rest[1:])
            report = assemble(EventSummary.model_validate_json(first), findings, _FIELD.validate_json(rest[0]))
            return {"report": zlib.compress(report.model_dump_json().encode())}
        judge = self._judge(first)
        if task.stage == "field":
            return {"field": _FIELD.dump_json(field_check(list(map(Screening.model_validate_json, rest))))}
        case = Case.model_validate_json(rest[-1])
        if task.stage == "screen":
            return {task.part: screen(case, judge, self._predictor).model_dump_json().encode()}
        finding = examine(case, judge, self._predictor, _FIELD.validate_json(rest[0]))
        return {task.part: finding.model_dump_json().encode()}

    def _read(self, kept: bytes, submission: Submission, files: list[bytes]) -> dict[str, bytes]:
        """Read the event. The job takes a copy of the calibration, so a newer one does not change it half way."""
        settings, event = self._settings, receive(kept, submission, files)
        summary, cases = event.prepare()
        calibration = find_calibration(settings.data_dir, self._predictor.moves_id, settings.calibration)
        texts = {
            "job:title": summary.title,
            "job:notes": json.dumps(summary.notes),
            "job:players": str(len(cases)),
            **({"job:url": submission.source} if submission.fetch else {}),
            "summary": summary.model_dump_json(),
            **{f"case:{number}": case.model_dump_json() for number, case in enumerate(with_checkpoints(cases))},
        }
        outputs = {name: text.encode() for name, text in texts.items()}
        return outputs | {"event": event.packed(), "calibration": calibration.path.read_bytes()}

    @cached_property
    def _predictor(self) -> "Predictor":
        from models.inference.predictor import Predictor  # a file that is refused need not wait for torch

        return Predictor.load()

    def _judge(self, calibration: bytes) -> Judge:
        if (digest := hashlib.sha256(calibration).hexdigest()) not in self._judges:
            path = self._settings.data_dir / "job-calibrations" / f"{digest[:16]}.npz"
            path.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, delete=False) as draft:  # another worker may be reading it
                draft.write(calibration)
            Path(draft.name).replace(path)
            settings = self._settings.model_copy(update={"calibration": path})
            judge = self.enter_context(open_judge(self._predictor, settings, settings.review_engines))
            judge.engines.on_progress = lambda *progress: self._pause(progress_of(*progress))
            self._judges[digest] = judge
        return self._judges[digest]
