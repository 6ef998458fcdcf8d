"""Vectors and rotations as tuples of scalars, with the structural zeros folded away.

A scalar is anything that adds and multiplies: a float, a NumPy array over time, a JAX tracer.
Most entries of a robot's vectors are exactly 0 or 1. A compiler may not drop `0 * x`, since x
could be NaN, so `Exact` drops it first, and what is left is close to the textbook's closed form.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Scalar = Any
Vector = tuple[Scalar, ...]
Matrix = tuple[Vector, ...]  # a tuple of rows
Maths = Any  # a namespace with sin, cos and tanh: math, numpy or jax.numpy


@dataclass(frozen=True)
class Exact:
    """A whole number that belongs to the shape of the equations, and is never a parameter."""

    value: int
    __array_ufunc__ = None  # so that `array * exact` comes here and not to NumPy

    def __add__(self, other: Scalar) -> Scalar:
        if isinstance(other, Exact):
            return Exact(self.value + other.value)
        return other if self.value == 0 else other + self.value

    def __mul__(self, other: Scalar) -> Scalar:
        if isinstance(other, Exact):
            return Exact(self.value * other.value)
        if self.value == 0:
            return self
        return other if self.value == 1 else -other if self.value == -1 else other * self.value

    def __neg__(self) -> "Exact":
        return Exact(-self.value)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other

    def __float__(self) -> float:
        return float(self.value)

    __radd__ = __add__
    __rmul__ = __mul__


ZERO, ONE = Exact(0), Exact(1)
NULL: Vector = (ZERO, ZERO, ZERO)
X, Y, Z = IDENTITY = ((ONE, ZERO, ZERO), (ZERO, ONE, ZERO), (ZERO, ZERO, ONE))


def folded(numbers: Iterable[float], exact: tuple[int, ...] = (0,)) -> Vector:
    """The numbers, with those listed in `exact` marked as structure."""
    return tuple(Exact(int(number)) if number in exact else number for number in numbers)


def plain(scalar: Scalar) -> Scalar:
    """The scalar in a form that any library accepts."""
    return float(scalar) if isinstance(scalar, Exact) else scalar


def add(*vectors: Vector) -> Vector:
    return tuple(sum(parts, ZERO) for parts in zip(*vectors, strict=True))


def subtract(a: Vector, b: Vector) -> Vector:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def scale(factor: Scalar, vector: Vector) -> Vector:
    return tuple(part * factor for part in vector)


def dot(a: Vector, b: Vector) -> Scalar:
    return sum((x * y for x, y in zip(a, b, strict=True)), ZERO)


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def transpose(matrix: Matrix) -> Matrix:
    return tuple(zip(*matrix, strict=True))


def apply(matrix: Matrix, vector: Vector) -> Vector:
    return tuple(dot(row, vector) for row in matrix)


def compose(a: Matrix, b: Matrix) -> Matrix:
    return tuple(apply(transpose(b), row) for row in a)


def rotation_about(axis: Vector, angle: Scalar, maths: Maths) -> Matrix:
    """Rodrigues' formula for a unit axis k: R = kkᵀ + cos θ (I − kkᵀ) + sin θ [k]×."""
    cos, sin = maths.cos(angle), maths.sin(angle)
    rows = []
    for unit, part in zip(IDENTITY, axis, strict=True):
        along = scale(part, axis)
        rows.append(add(along, scale(cos, subtract(unit, along)), scale(sin, cross(unit, axis))))
    return tuple(rows)


def solve(matrix: Matrix, right: Vector) -> Vector:
    """Solve A x = b by elimination. A is symmetric and positive definite, so it needs no pivoting."""
    if not right:
        return ()
    inverse, top = 1 / matrix[0][0], matrix[0][1:]
    factors = scale(inverse, top)
    smaller = tuple(subtract(row[1:], scale(f, top)) for f, row in zip(factors, matrix[1:], strict=True))
    rest = solve(smaller, subtract(right[1:], scale(right[0], factors)))
    return (right[0] * inverse - dot(factors, rest), *rest)
