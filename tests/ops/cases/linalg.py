"""Solvers, decompositions and diagonals."""

from itertools import product

import numpy as np

from tests.ops.table import case, failing, integers, normal

i32 = np.int32
FLAGS = list(product((False, True), repeat=2))
DTYPES = (np.float32, np.complex128)
SINGULAR = np.float32([[1, 2], [2, 4]])
ALIGNMENTS = ("LEFT_RIGHT", "RIGHT_LEFT", "LEFT_LEFT", "RIGHT_RIGHT")
# TensorFlow differentiates the V2 ops as if they had the alignment of V3.
MISALIGNED = {"_differentiate": False}


def regular(*batch, dtype=np.float32):
    return normal(*batch, 3, 3, dtype=dtype) + 4 * np.eye(3, dtype=dtype)


def positive(*batch, dtype=np.float32):
    x = regular(*batch, dtype=dtype)
    return x @ x.swapaxes(-1, -2).conj()


def magnitudes(outputs):
    """What stays the same whichever sign or phase each vector has."""
    return [outputs[0], *map(np.abs, outputs[1:])]


def values(outputs):
    return [outputs[0], *(np.array(each.shape) for each in outputs[1:])]


def diag(op, diagonal, k, rows=-1, columns=-1, make=case, **attrs):
    sizes = {"num_rows": i32(rows), "num_cols": i32(columns)}
    return make(op, diagonal=diagonal, k=i32(k), padding_value=np.float32(9), **sizes, **attrs)


def of_dtype(t):
    rhs = normal(2, 3, 2, dtype=t)
    for flag in (False, True):
        yield case("MatrixInverse", input=regular(2, dtype=t), adjoint=flag)
        yield case("MatrixSolve", matrix=regular(2, dtype=t), rhs=rhs, adjoint=flag)
    for lower, adjoint in FLAGS:
        flags = {"lower": lower, "adjoint": adjoint}
        yield case("MatrixTriangularSolve", matrix=regular(4, 1, dtype=t), rhs=rhs, **flags)
        yield case("BandedTriangularSolve", matrix=normal(2, 3, dtype=t) + 4, rhs=rhs, **flags)
    for op in ("MatrixDeterminant", "LogMatrixDeterminant", "MatrixSquareRoot"):
        yield case(op, input=regular(2, dtype=t))
    for columns in (2, 5):
        matrix = normal(2, 3, columns, dtype=t)
        yield case(
            "MatrixSolveLs",
            matrix=matrix,
            rhs=rhs,
            l2_regularizer=np.float64(0.5),
            _differentiate=t is np.float32,
        )
        yield case("Qr", input=matrix)
        yield case("Svd", input=matrix, _observe=magnitudes)
    yield case("Cholesky", input=positive(2, dtype=t))
    yield case("Lu", input=normal(2, 4, 4, dtype=t))
    yield case("SelfAdjointEigV2", input=regular(2, dtype=t), _observe=magnitudes)
    yield case("TridiagonalSolve", diagonals=normal(2, 3, 3, dtype=t) + 1, rhs=rhs)
    upper, main, lower = normal(3, 2, 1, 3, dtype=t)
    yield case("TridiagonalMatMul", superdiag=upper, maindiag=main, subdiag=lower, rhs=rhs)


CASES = [
    *(each for dtype in DTYPES for each in of_dtype(dtype)),
    *(case(op, input=normal(2, 0, 0)) for op in ("MatrixInverse", "MatrixDeterminant", "Cholesky")),
    *(failing(op, input=normal(2, 3)) for op in ("MatrixInverse", "MatrixDeterminant", "Cholesky")),
    *(failing(op, input=SINGULAR) for op in ("MatrixInverse", "Lu")),
    failing("Qr", input=normal(3)),
    case("LogMatrixDeterminant", input=SINGULAR, _differentiate=False),
    # Above the diagonal of a failed factor, TensorFlow leaves memory as it found it.
    case("Cholesky", input=np.stack([positive(), -positive()]), _observe=lambda ys: [np.tril(*ys)]),
    case("CholeskyGrad", l=regular(2), grad=normal(2, 3, 3)),
    case("MatrixLogarithm", input=regular(2, dtype=np.complex128)),
    failing("MatrixSolve", matrix=SINGULAR, rhs=normal(2, 1)),
    failing("MatrixSolve", matrix=regular(2), rhs=normal(3, 1)),
    failing("MatrixTriangularSolve", matrix=regular(), rhs=normal(2, 1)),
    case("MatrixTriangularSolve", matrix=0 * SINGULAR, rhs=normal(2, 1), _differentiate=False),
    case(
        "MatrixSolveLs",
        matrix=SINGULAR,
        rhs=normal(2, 1),
        l2_regularizer=np.float64(0),
        fast=False,
        _differentiate=False,
    ),
    failing("MatrixSolveLs", matrix=0 * SINGULAR, rhs=normal(2, 1), l2_regularizer=np.float64(0)),
    case("TridiagonalSolve", diagonals=normal(3, 1), rhs=normal(1, 2)),
    case("TridiagonalSolve", diagonals=0 * normal(3, 4), rhs=normal(4, 1), _differentiate=False),
    case("BandedTriangularSolve", matrix=normal(1, 3) + 4, rhs=normal(3, 1), _differentiate=False),
    case("Qr", input=normal(4, 2), full_matrices=True, _differentiate=False),
    case("Svd", input=normal(3, 2), full_matrices=True, _observe=magnitudes),
    case("Svd", input=normal(2, 3, 2), compute_uv=False, _observe=values),
    case("Svd", input=np.float32([[np.nan, 1], [1, 2]]), _observe=values),
    case("SelfAdjointEigV2", input=positive(2), compute_v=False, _observe=values),
    case("Eig", input=regular(2, dtype=np.complex128), Tout="complex128", _observe=magnitudes),
    case("Eig", input=positive(), Tout="complex64", compute_v=False, _observe=values),
    case("Cross", a=normal(2, 3), b=normal(2, 3, seed=1)),
    failing("Cross", a=normal(2), b=normal(2)),
    # Diagonals
    case("Diag", diagonal=normal(2, 3)),
    case("DiagPart", input=normal(2, 3, 2, 3)),
    failing("DiagPart", input=normal(2, 3)),
    *(case("MatrixDiag", diagonal=x) for x in (normal(2, 3), normal(3) > 0, normal(2, 0))),
    case("MatrixDiagPart", input=normal(2, 3, 4)),
    case("MatrixSetDiag", input=normal(2, 3, 4), diagonal=normal(2, 3)),
    failing("MatrixSetDiag", input=normal(2, 3, 4), diagonal=normal(3)),
    *(
        each
        for version, attrs in [
            ("V2", MISALIGNED),
            *(("V3", {"align": align}) for align in ALIGNMENTS),
        ]
        for k in [i32([-2, 2])]
        for each in (
            diag("MatrixDiag" + version, normal(2, 5, 3), k, 3, 4, **attrs),
            case(
                "MatrixDiagPart" + version,
                input=normal(2, 3, 4),
                k=k,
                padding_value=np.float32(9),
                **attrs,
            ),
            case(
                "MatrixSetDiag" + version, input=normal(4, 3), diagonal=normal(5, 3), k=k, **attrs
            ),
        )
    ),
    diag("MatrixDiagV3", normal(2, 3), 1),
    diag("MatrixDiagV3", normal(3), -1, columns=5),
    diag("MatrixDiagV3", normal(2, 3), [1, 2], rows=3),
    diag("MatrixDiagV3", normal(3), 0, 4, 4, make=failing),
    diag("MatrixDiagV3", normal(2, 3), [0, 2], make=failing),
    case("MatrixDiagPartV3", input=integers(3, 4), k=i32(-1), padding_value=i32(0)),
    failing("MatrixDiagPartV3", input=integers(3, 4), k=i32(4), padding_value=i32(0)),
    *(
        case("MatrixBandPart", input=normal(2, 3, 4), num_lower=i32(lower), num_upper=i32(upper))
        for lower, upper in [(-1, 0), (0, -1), (1, 2), (0, 0)]
    ),
    failing("MatrixBandPart", input=normal(3, 4), num_lower=i32(4), num_upper=i32(0)),
]
