"""Comparing two SavedModels: what they declare, and what they compute from the same inputs."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from tensorlet.core.errors import InvalidArgumentError, OpError
from tensorlet.core.urls import without_credentials
from tensorlet.saved_model.signatures import Signature
from tensorlet.tools.calls import Call, fitted
from tensorlet.tools.compat.acceptance import accepting, read_reasons
from tensorlet.tools.compat.drift import measure
from tensorlet.tools.compat.interfaces import Described, Interface, changes_between
from tensorlet.tools.compat.report import (
    ACCEPTED,
    BREAKING,
    STATUSES,
    Change,
    Place,
    Report,
    Skipped,
    Tolerance,
)
from tensorlet.tools.describing import describe
from tensorlet.tools.inputs import UNNAMED, Source, gather
from tensorlet.tools.models import open_signature, saved_model_folder
from tensorlet.tools.requests import InputSources, ModelChoice


def compare(
    old_path: str,
    new_path: str,
    sources: InputSources,
    tolerance: Tolerance,
    accept_path: str | None,
    note: Callable[[str], None],
) -> Report:
    """Raises if the two cannot be compared. `note` hears what was assumed about the inputs."""
    reasons = {} if accept_path is None else read_reasons(accept_path)
    old, new = _interface(old_path), _interface(new_path)
    if not any(old.values()):
        raise InvalidArgumentError(
            f"{old_path} has no signatures, so what its callers rely on is unknown."
        )
    report = Report(old_path, new_path, list(changes_between(old, new)), None, [], [], [])
    if sources.file is not None or sources.assignments:
        report = report._replace(tolerance=tolerance)
        _Trial(report, gather(sources, note), tolerance).run_all(old, new)
    changes = sorted(accepting(report.changes, reasons), key=lambda c: STATUSES.index(c.status))
    used = {change.id for change in changes if change.status == ACCEPTED}
    report = report._replace(old=without_credentials(old_path), new=without_credentials(new_path))
    return report._replace(changes=changes, unused_acceptances=sorted(reasons.keys() - used))


def _interface(path: str) -> Interface:
    if saved_model_folder(path) is None:
        raise InvalidArgumentError(
            f"{path} is not a SavedModel, so it has no signatures to compare. "
            "Pass the folder with saved_model.pb."
        )
    graphs = reversed(describe(path)["graphs"])  # of two with the same tags, the first is loaded
    return dict(sorted({tuple(sorted(set(g["tags"]))): g["signatures"] for g in graphs}.items()))


class _Trial:
    """Runs both versions of every signature that the inputs fit, and adds to a report."""

    def __init__(self, report: Report, given: Mapping[str, Source], tolerance: Tolerance) -> None:
        self._report, self._given, self._tolerance = report, given, tolerance
        self._misfits: list[Skipped] = []

    def run_all(self, old: Interface, new: Interface) -> None:
        places = [Place(tags, name) for tags, signatures in old.items() for name in signatures]
        for place in sorted(places, key=lambda each: each.signature != "serving_default"):
            name = place.signature or ""
            self._run(place, old[place.tags][name], new.get(place.tags, {}).get(name))
        if len(self._misfits) == len(places):
            place, cause = self._misfits[0]
            raise InvalidArgumentError(
                f"No signature of {self._report.old} runs on these inputs.\n{place}: {cause}"
            )
        self._report.not_run.extend(self._misfits)

    def _run(self, place: Place, old: Described, new: Described | None) -> None:
        report = self._report
        old_names, new_names = old["inputs"].keys(), (new or old)["inputs"].keys()
        try:
            signature = _opened(report.old, place)
            call = Call(signature, fitted(signature, _without(self._given, new_names - old_names)))
            before = call.run()
        except OpError as error:
            return self._misfits.append(Skipped(place, _one_line(error)))
        if new is None or new["unsupported_ops"]:
            cause = "The new version " + ("cannot run." if new else "lacks it.")
            return report.not_run.append(Skipped(place, cause))

        given = dict(self._given)
        if UNNAMED in given:
            [name] = call.inputs.keys() - given.keys()
            given[name] = given.pop(UNNAMED)
        signature, inputs = _opened(report.new, place), None
        try:
            inputs = fitted(signature, _without(given, old_names - new_names))
            after = Call(signature, inputs).run()
        except OpError as error:
            if inputs is None and self._has_input_break(place):
                return report.not_run.append(Skipped(place, _one_line(error)))
            return report.changes.append(Change("run-failed", place, BREAKING, _one_line(error)))
        for name in filter(after.__contains__, before):
            drift = measure(place.named(name), before[name], after[name], self._tolerance)
            report.drift.append(drift)
            if drift.beyond:
                report.changes.append(Change("output-drift", drift.place, BREAKING, drift.detail))

    def _has_input_break(self, signature: Place) -> bool:
        breaks = self._report.having(BREAKING)
        return any(c.kind.startswith("input-") and c.place[:2] == signature[:2] for c in breaks)


def _opened(path: str, place: Place) -> Signature:
    """From a load of its own, so that what one signature writes does not reach the next."""
    return open_signature(ModelChoice(path, place.signature, place.tags))


def _without(given: Mapping[str, Source], names: set[str]) -> dict[str, Source]:
    return {name: source for name, source in given.items() if name not in names}


def _one_line(error: OpError) -> str:
    return " ".join(error.message.split())
