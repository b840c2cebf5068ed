"""Whether a call of a signature leaves anything behind for the next."""

from __future__ import annotations

from tensorlet.graph.registry import Effect
from tensorlet.graph.support import with_nested
from tensorlet.saved_model.signatures import Signature

# Ops whose effects end with the call.
_PASSING = ("Print", "Stack", "TensorArray")


def lasting_effects(signature: Signature) -> Effect:
    """The effects of all the ops that the signature may run. This decodes its graph."""
    function = signature.computation.closed([spec.dims for spec in signature.inputs])
    effects = Effect.NONE
    for node in with_nested(function.nodes):
        if (op := node.definition) and not node.type.startswith(_PASSING):
            runs_functions = any(attr.kind == "func" for attr in op.attrs.values())
            effects |= Effect.NONE if runs_functions else op.effects
    return effects
