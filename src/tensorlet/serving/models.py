"""The served models: keeping their versions in step with the folders and the configuration."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from tensorlet.core import urls
from tensorlet.core.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    OpError,
)
from tensorlet.serving import protocol_pb2 as pb
from tensorlet.serving.config import candidates
from tensorlet.serving.folders import version_folders
from tensorlet.serving.options import Options
from tensorlet.serving.versions import State, Version

_log = logging.getLogger(__name__)


class Model:
    def __init__(self, config: pb.ModelConfig, options: Options) -> None:
        self.config, self._options = config, options
        self.versions: dict[int, Version] = {}  # all that were ever tried
        self.available: dict[int, Version] = {}
        self.labels: dict[str, int] = {}
        self.error: OpError | None = None  # why it does not serve all that the policy wants
        self._lock = asyncio.Lock()
        self._watcher: asyncio.Task[None] | None = None

    async def apply(self, config: pb.ModelConfig) -> None:
        async with self._lock:
            self.config = config
            await self._update()
        if self._options.file_system_poll_wait_seconds > 0 and not self._watcher:
            self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(self._options.file_system_poll_wait_seconds)
            async with self._lock:
                await self._update()

    async def _update(self) -> None:
        """Load what is wanted, then move the labels, and only then unload the rest."""
        try:
            found = await asyncio.to_thread(version_folders, self.config.base_path)
        except OpError as error:
            if str(error) != str(self.error):
                _log.warning("Model '%s': %s", self.config.name, error.message)
            self.error = error
            self._move_labels()
            return
        numbers, count = candidates(self.config.model_version_policy, found)
        kept, failures = set[int](), []
        for number in numbers:
            if len(kept) == count:
                break
            if error_found := await self._load(number, found.get(number)):
                failures.append(error_found)
            else:
                kept.add(number)
        self.error = failures[0] if failures else None
        self._move_labels()
        # Old versions stand in for those that failed.
        spare = sorted(self.available.keys() - kept, reverse=True)[count - len(kept) :]
        await self._unload(spare)

    async def _load(self, number: int, folder: str | None) -> OpError | None:
        name = self.config.name
        if number in self.available:
            return None
        if folder is None:
            return NotFoundError(f"{self.config.base_path} has no version {number} of '{name}'.")
        version = self.versions.get(number)
        if version is None or version.folder != folder:
            version = self.versions[number] = Version(name, number, folder, self._options)
        # Only earlier versions count as live, so that a roll-back is never refused.
        earlier = max((each for each in self.available if each < number), default=-1)
        await version.load(live=self.available.get(earlier))
        if version.state is not State.AVAILABLE:
            return version.error
        self.available[number] = version
        _log.info("Serving %s from %s.", version, urls.without_credentials(folder))
        return None

    def _move_labels(self) -> None:
        self.labels = {
            label: number if number in self.available else self.labels.get(label, number)
            for label, number in self.config.version_labels.items()
        }

    async def _unload(self, numbers: Sequence[int]) -> None:
        await asyncio.gather(*(self.available.pop(number).unload() for number in numbers))

    async def close(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            await asyncio.wait([self._watcher])
        await self._unload(list(self.available))
        await asyncio.gather(*(version.stop() for version in self.versions.values()))


class Models:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.served: dict[str, Model] = {}
        self._retired: dict[str, Model] = {}  # which still have a status
        self._open: set[Model] = set()
        self._lock = asyncio.Lock()

    @property
    def is_ready(self) -> bool:
        return all(
            any(not version.error for version in model.available.values())
            for model in self.served.values()
        )

    async def configure(self, configs: Sequence[pb.ModelConfig]) -> OpError | None:
        """Serve these and no others. Raises if it changed nothing, and returns a load's failure."""
        async with self._lock:
            if not self._options.allow_version_labels_for_unavailable_models:
                for config in configs:
                    await self._check_labels(config)
            failures = await asyncio.gather(*map(self._apply, configs))
            for name in self.served.keys() - {config.name for config in configs}:
                self._retired[name] = self.served.pop(name)
            await self._close(self._open - set(self.served.values()))
        return next(filter(None, failures), None)

    async def _check_labels(self, config: pb.ModelConfig) -> None:
        if not config.version_labels:
            return
        found: dict[int, str] = {}
        with suppress(OpError):
            found = await asyncio.to_thread(version_folders, config.base_path)
        numbers, count = candidates(config.model_version_policy, found)
        model = self.served.get(config.name)
        for label, number in config.version_labels.items():
            is_unchanged = model and model.labels.get(label) == number
            if not (is_unchanged or (number in found and number in numbers[:count])):
                raise FailedPreconditionError(
                    f"The label '{label}' names version {number} of '{config.name}', which is not "
                    "available. Serve it, or pass --allow_version_labels_for_unavailable_models."
                )

    async def _apply(self, config: pb.ModelConfig) -> OpError | None:
        old = model = self.served.get(config.name)
        if model is None or model.config.base_path != config.base_path:
            model = Model(config, self._options)
            self._open.add(model)
            self.served.setdefault(config.name, model)
        await model.apply(config)
        if model.available or not (old and old.available):
            self.served[config.name] = model
        return model.error

    async def _close(self, models: set[Model]) -> None:
        await asyncio.gather(*(model.close() for model in models))
        self._open -= models

    async def close(self) -> None:
        await self._close(set(self._open))

    def find(self, name: str, number: int | None, label: str | None) -> Version:
        """The available version that a request means."""
        if model := self.served.get(name):
            if label is not None:
                number = _labelled(model, label)
            chosen = max(model.available, default=-1) if number is None else number
            if version := model.available.get(chosen):
                return version
        if not name:
            raise InvalidArgumentError("Missing ModelSpec name")
        wanted = f"Latest({name})" if number is None else f"Specific({name}, {number})"
        raise NotFoundError(f"Servable not found for request: {wanted}")

    def statuses(self, name: str, number: int | None, label: str | None) -> list[Version]:
        """The versions, in any state, that a request for status means."""
        model = self.served.get(name) or self._retired.get(name)
        if model is None or not model.versions:
            cause = f": {model.error.message}" if model and model.error else ""
            raise NotFoundError(f"Could not find any versions of model {name}{cause}")
        if label is not None:
            number = _labelled(model, label)
        if number is None:
            return [model.versions[each] for each in sorted(model.versions, reverse=True)]
        if number not in model.versions:
            raise NotFoundError(f"Could not find version {number} of model {name}")
        return [model.versions[number]]


def _labelled(model: Model, label: str) -> int:
    if label not in model.labels:
        raise InvalidArgumentError(f"Unrecognized servable version label: {label}")
    return model.labels[label]
