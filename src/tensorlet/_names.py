"""The public surface: for each namespace, the modules that define its names.

An entry `a=b` hands on the module's `b` as `a`. The namespaces under `compat.v1` list only what
differs from the top level.
"""

_DTYPES = """
    DType as_dtype bfloat16 bool=bool_ complex64 complex128 double=float64 float16 float32 float64
    half=float16 int8 int16 int32 int64 qint8 qint16 qint32 quint8 quint16 resource string uint8
    uint16 uint32 uint64 variant
"""

NAMESPACES: dict[str, dict[str, str]] = {
    "": {
        "core.dtypes": _DTYPES,
        "core.shapes": "TensorShape",
        "graph.composite": "IndexedSlices RaggedTensor SparseTensor",
        "graph.conditionals": "case cond switch_case",
        "graph.graph": "Graph Operation=Node",
        "graph.scopes": "control_dependencies get_current_name_scope init_scope name_scope",
        "graph.specs": "RaggedTensorSpec SparseTensorSpec TensorSpec TypeSpec type_spec_from_value",
        "runtime.devices": "device",
        "runtime.variable": "Variable VariableAggregation VariableSynchronization",
        "graph.importer": "import_graph_def",
        "graph.tensor": "Tensor",
        "api.raw_ops": "raw_ops",
        "api.tensors": "constant convert_to_tensor executing_eagerly get_static_value is_tensor",
    },
    "compat": {},
    "compat.v1": {
        "formats.schema": "GraphDef",
        "graph.composite": "SparseTensorValue",
        "graph.scopes": """
            GraphKeys disable_eager_execution disable_v2_behavior=disable_eager_execution
            enable_eager_execution get_default_graph reset_default_graph
        """,
        "runtime.session": "Session",
    },
    "compat.v1.saved_model": {},
    "compat.v1.train": {},
    "compat.v2": {},
    "dtypes": {
        "core.dtypes": _DTYPES,
    },
    "errors": {
        "core.errors": """
            AbortedError AlreadyExistsError CancelledError DataLossError DeadlineExceededError
            FailedPreconditionError InternalError InvalidArgumentError NotFoundError OpError
            OutOfRangeError PermissionDeniedError ResourceExhaustedError UnauthenticatedError
            UnavailableError UnimplementedError UnknownError
        """,
    },
    "graph_util": {
        "graph.importer": "import_graph_def",
    },
    "nest": {
        "graph.nest": "assert_same_structure flatten is_nested map_structure pack_sequence_as",
    },
    "saved_model": {
        "saved_model.loading": "load",
        "saved_model.reading": "contains_saved_model",
    },
    "train": {
        "saved_model.checkpoints": """
            get_checkpoint_state latest_checkpoint list_variables load_checkpoint load_variable
        """,
    },
}
