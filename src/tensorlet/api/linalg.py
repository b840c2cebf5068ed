"""Diagonals, decompositions and solvers. Each works on the last two axes."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorlet.api.casting import cast, conj, real
from tensorlet.api.products import matmul
from tensorlet.api.reductions import reduce_max, reduce_sum
from tensorlet.api.shaping import transpose
from tensorlet.api.wrappers import Name, as_type, convert_alike, one_op
from tensorlet.core import dtypes
from tensorlet.graph.context import apply, convert, raw
from tensorlet.graph.inference import dim
from tensorlet.graph.tensor import Tensor

band_part = one_op(
    "MatrixBandPart", "input, num_lower, num_upper", "Keep a band of diagonals; -1 keeps a side."
)
cholesky = one_op("Cholesky", "input", "The lower factor of a positive definite matrix.")
det = one_op("MatrixDeterminant", "input", "The determinant.")
inv = one_op("MatrixInverse", "input; adjoint=False", "The inverse.")
logm = one_op("MatrixLogarithm", "input", "The matrix logarithm.")
lu = one_op("Lu", "input; output_idx_type=int32", "The packed LU factors and their permutation.")
qr = one_op("Qr", "input; full_matrices=False", "The factors `q` and `r`.")
slogdet = one_op("LogMatrixDeterminant", "input", "The determinant's sign and log-magnitude.")
solve = one_op("MatrixSolve", "matrix, rhs; adjoint=False", "`x` such that `matrix @ x == rhs`.")
sqrtm = one_op("MatrixSquareRoot", "input", "The matrix square root.")
tensor_diag = one_op("Diag", "diagonal", "A tensor of twice the rank with this diagonal.")
tensor_diag_part = one_op("DiagPart", "input", "Undo `tensor_diag`.")
triangular_solve = one_op(
    "MatrixTriangularSolve", "matrix, rhs; lower=True, adjoint=False", "`solve` for a triangle."
)


def matrix_transpose(a: Any, name: Name = "matrix_transpose", conjugate: bool = False) -> Tensor:
    """Swap the last two axes."""
    a = convert(a)
    if a.dims is None:
        axes = raw.Range(0, raw.Rank(a), 1)
        return transpose(a, raw.ConcatV2([axes[:-2], axes[:-3:-1]], 0), conjugate, name)
    if (rank := len(a.dims)) < 2:
        raise ValueError(f"Expected a matrix or a batch of them, got shape {a.shape}")
    return transpose(a, [*range(rank - 2), rank - 1, rank - 2], conjugate, name)


def adjoint(matrix: Any, name: Name = None) -> Tensor:
    """The conjugate transpose."""
    return matrix_transpose(matrix, name, conjugate=True)


def _padding(value: Any, x: Tensor) -> Any:
    return dtypes.zeros((), x.dtype) if isinstance(value, int) and value == 0 else value


def diag(
    diagonal: Any,
    name: Name = "diag",
    k: Any = 0,
    num_rows: Any = -1,
    num_cols: Any = -1,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices with the given `k`th diagonal, or band of diagonals."""
    x = convert(diagonal)
    padding = _padding(padding_value, x)
    return apply("MatrixDiagV3", x, k, num_rows, num_cols, padding, align=align, name=name)


def diag_part(
    input: Any,
    name: Name = "diag_part",
    k: Any = 0,
    padding_value: Any = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """The `k`th diagonal, or band of diagonals."""
    x = convert(input)
    return apply("MatrixDiagPartV3", x, k, _padding(padding_value, x), align=align, name=name)


def set_diag(
    input: Any, diagonal: Any, name: Name = "set_diag", k: Any = 0, align: str = "RIGHT_LEFT"
) -> Tensor:
    """A copy with the `k`th diagonal, or band of diagonals, replaced."""
    return apply("MatrixSetDiagV3", input, diagonal, k, align=align, name=name)


def trace(x: Any, name: Name = None) -> Tensor:
    """The sum of the diagonal."""
    return reduce_sum(diag_part(x), -1, name=name)


def logdet(matrix: Any, name: Name = None) -> Tensor:
    """The logarithm of a positive definite matrix's determinant."""
    return 2 * reduce_sum(raw.Log(real(diag_part(cholesky(matrix)))), -1)


def cholesky_solve(chol: Any, rhs: Any, name: Name = None) -> Tensor:
    """`solve`, given the matrix's Cholesky factor."""
    return triangular_solve(chol, triangular_solve(chol, rhs), adjoint=True, name=name)


def lstsq(
    matrix: Any, rhs: Any, l2_regularizer: Any = 0.0, fast: bool = True, name: Name = None
) -> Tensor:
    """The least-squares solution of `matrix @ x == rhs`."""
    penalty = as_type(l2_regularizer, dtypes.float64)
    return apply("MatrixSolveLs", *convert_alike(matrix, rhs), penalty, fast=fast, name=name)


def svd(
    tensor: Any, full_matrices: bool = False, compute_uv: bool = True, name: Name = None
) -> Any:
    """The singular values `s` and, if `compute_uv`, `u` and `v` with `u @ diag(s) @ adjoint(v)`."""
    s, u, v = apply("Svd", tensor, full_matrices=full_matrices, compute_uv=compute_uv, name=name)
    return (real(s), u, v) if compute_uv else real(s)


def eigh(tensor: Any, name: Name = None) -> tuple[Tensor, Tensor]:
    """A self-adjoint matrix's eigenvalues, ascending, and eigenvectors."""
    return apply("SelfAdjointEigV2", tensor, name=name)


def eigvalsh(tensor: Any, name: Name = None) -> Tensor:
    """A self-adjoint matrix's eigenvalues, ascending."""
    return apply("SelfAdjointEigV2", tensor, compute_v=False, name=name)[0]


def _eig(tensor: Any, compute_v: bool, name: Name) -> tuple[Tensor, Tensor]:
    x = convert(tensor)
    wide = dtypes.complex128 if x.dtype.real_dtype is dtypes.float64 else dtypes.complex64
    return apply("Eig", x, Tout=wide, compute_v=compute_v, name=name)


def eig(tensor: Any, name: Name = None) -> tuple[Tensor, Tensor]:
    """The complex eigenvalues and eigenvectors."""
    return _eig(tensor, True, name)


def eigvals(tensor: Any, name: Name = None) -> Tensor:
    """The complex eigenvalues."""
    return _eig(tensor, False, name)[0]


def _rounding_error(a: Tensor) -> Tensor:
    real_dtype = a.dtype.real_dtype
    return as_type(raw.Maximum(dim(a, -2), dim(a, -1)), real_dtype) * np.finfo(real_dtype.numpy).eps


def matrix_rank(a: Any, tol: Any = None, validate_args: bool = False, name: Name = None) -> Tensor:
    """How many singular values exceed `tol`."""
    a = convert(a, hint=dtypes.float32)
    s = svd(a, compute_uv=False)
    if tol is None:
        tol = _rounding_error(a) * reduce_max(s, -1, keepdims=True)
    return reduce_sum(cast(s > tol, dtypes.int32), -1, name=name)


def pinv(a: Any, rcond: Any = None, validate_args: bool = False, name: Name = None) -> Tensor:
    """The pseudo-inverse. Singular values below `rcond` times the largest count as zero."""
    a = convert(a)
    s, u, v = svd(a)
    cutoff = reduce_max(s, -1) * (10 * _rounding_error(a) if rcond is None else rcond)
    kept = cast(raw.SelectV2(s > cutoff[..., None], s, np.inf), a.dtype)
    return matmul(v / kept[..., None, :], conj(u), transpose_b=True, name=name)
