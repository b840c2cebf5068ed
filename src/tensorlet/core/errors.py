"""The error table: one row for each canonical status code."""

from __future__ import annotations

from typing import Any, ClassVar, NamedTuple

from tensorlet.core.urls import without_credentials


class OpError(Exception):
    """An operation failed. Takes TensorFlow's `(node_def, op, message)`, or a message alone."""

    error_code: ClassVar[int] = 2

    def __init__(self, node_def: Any = None, op: Any = None, message: str | None = None) -> None:
        if message is None:
            node_def, message = None, str(node_def or "")
        message = without_credentials(message) if isinstance(message, str) else message
        super().__init__(message)
        self.node_def, self.op, self.message = node_def, op, message
        self._located = False

    def __str__(self) -> str:
        return self.message


class CancelledError(OpError):
    """The operation was cancelled."""


class UnknownError(OpError):
    """The cause fits no other code."""


class InvalidArgumentError(OpError):
    """An argument has the wrong type, shape or value."""


class DeadlineExceededError(OpError):
    """Time ran out before the operation finished."""


class NotFoundError(OpError):
    """A file, tensor, op or resource does not exist."""


class AlreadyExistsError(OpError):
    """What was to be created exists already."""


class PermissionDeniedError(OpError):
    """The caller may not do this."""


class ResourceExhaustedError(OpError):
    """Memory, disk or a stated limit ran out."""


class FailedPreconditionError(OpError):
    """The state does not allow this, as with a variable that was never initialised."""


class AbortedError(OpError):
    """A concurrent action aborted the operation."""


class OutOfRangeError(OpError):
    """The operation went past the end of its input."""


class UnimplementedError(OpError):
    """The op, or this form of it, is not supported."""


class InternalError(OpError):
    """An invariant of the runtime was broken."""


class UnavailableError(OpError):
    """A service or device cannot be reached at present."""


class DataLossError(OpError):
    """Stored data is truncated or corrupt."""


class UnauthenticatedError(OpError):
    """The request has no valid credentials."""


class Status(NamedTuple):
    """How one kind of failure appears in Python, over gRPC and HTTP, and to a shell."""

    name: str
    grpc_code: int
    exception: type[OpError]
    http_status: int
    exit_status: int  # from sysexits.h, but 130 for an interrupt


STATUSES = (
    Status("CANCELLED", 1, CancelledError, 499, 130),
    Status("UNKNOWN", 2, UnknownError, 500, 70),
    Status("INVALID_ARGUMENT", 3, InvalidArgumentError, 400, 65),
    Status("DEADLINE_EXCEEDED", 4, DeadlineExceededError, 504, 75),
    Status("NOT_FOUND", 5, NotFoundError, 404, 66),
    Status("ALREADY_EXISTS", 6, AlreadyExistsError, 409, 73),
    Status("PERMISSION_DENIED", 7, PermissionDeniedError, 403, 77),
    Status("RESOURCE_EXHAUSTED", 8, ResourceExhaustedError, 429, 71),
    Status("FAILED_PRECONDITION", 9, FailedPreconditionError, 400, 78),
    Status("ABORTED", 10, AbortedError, 409, 75),
    Status("OUT_OF_RANGE", 11, OutOfRangeError, 400, 65),
    Status("UNIMPLEMENTED", 12, UnimplementedError, 501, 69),
    Status("INTERNAL", 13, InternalError, 500, 70),
    Status("UNAVAILABLE", 14, UnavailableError, 503, 69),
    Status("DATA_LOSS", 15, DataLossError, 500, 74),
    Status("UNAUTHENTICATED", 16, UnauthenticatedError, 401, 77),
)
STATUS_BY_CODE = {status.grpc_code: status for status in STATUSES}

OK = 0
for _status in STATUSES:
    globals()[_status.name] = _status.grpc_code
    _status.exception.error_code = _status.grpc_code

# What NumPy and Python raise inside a kernel that was given ill-formed operands.
KERNEL_FAULTS = (OpError, ValueError, TypeError, LookupError, ArithmeticError, MemoryError)


def require(condition: object, message: str, *values: object) -> None:
    """Raise InvalidArgumentError unless `condition`; `values` fill the message's `{}` fields."""
    if not condition:
        raise InvalidArgumentError(message.format(*values) if values else message)


def at_node(fault: BaseException, name: str, op: str) -> OpError:
    """Turn one of KERNEL_FAULTS into an OpError that names the innermost failing node."""
    if isinstance(fault, OpError):
        error = fault
    elif isinstance(fault, MemoryError):
        error = ResourceExhaustedError(str(fault) or "out of memory")
    else:
        error = InvalidArgumentError(str(fault))
    if not error._located:
        place = f"op {op}" if name == op else f"node '{name}' ({op})"
        error.message, error._located = f"{place}: {error.message}", True
        error.args = (error.message,)
    return error
