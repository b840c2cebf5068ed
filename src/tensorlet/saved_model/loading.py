"""`saved_model.load`."""

from __future__ import annotations

from typing import Any

from tensorlet.saved_model.graphs import ModelGraph
from tensorlet.saved_model.objects import ObjectGraph
from tensorlet.saved_model.reading import AllowFiles, Export, Path, Tags, file_rights
from tensorlet.saved_model.signatures import Signatures


class LoadedModel:
    """A loaded SavedModel. `signatures` maps names to its entry points."""

    def __init__(self, source: ObjectGraph | ModelGraph, signature_names: list[str]) -> None:
        self._source = source
        self.signatures = Signatures(signature_names, source.signature)
        about = source.export.meta_graph.meta_info_def
        self.tensorflow_version = about.tensorflow_version
        self.tensorflow_git_version = about.tensorflow_git_version

    def __repr__(self) -> str:
        return f"<SavedModel {self._source.export.folder} with signatures {list(self.signatures)}>"


class LoadedGraphModel(LoadedModel):
    """A model from TF1, which has one graph and no saved Python objects."""

    _source: ModelGraph

    @property
    def variables(self) -> list[Any]:
        return list(self._source.variables.values())


def load(
    export_dir: Path, tags: Tags = None, options: Any = None, *, allow_files: AllowFiles = False
) -> LoadedModel:
    """Load a SavedModel from TF1, TF2 or Keras. `tags` chooses among several meta graphs.

    The model's ops may read its own folder and nothing else. `allow_files` names further folders
    that they may read and write, or is True for any. TensorFlow's `options` are all about
    distributed loading, and have no effect.
    """
    export = Export(export_dir, tags)
    resources = file_rights(export.folder, allow_files)
    if export.meta_graph.object_graph_def.nodes:
        objects = ObjectGraph(export, resources)
        if objects.can_run_signatures():
            objects.restore()
            return LoadedModel(objects, sorted(objects.signature_nodes))
    graph = ModelGraph(export, resources)
    graph.restore()
    return LoadedGraphModel(graph, export.signature_names())
