"""R's two products, X theta and X' residuals, a block of rows at a time.

Without a BLAS, every sum runs from zero in ascending order. SIMD runs across the sums, never along
one. OpenBLAS's order depends on the whole shape, so it multiplies the whole of X before or after
the blocks, which only exchange their rows with `Products.whole`.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from rlogreg.arrays import Floats, Input
from rlogreg.errors import InputError
from rlogreg.numerics.arithmetic.builds import Arithmetic
from rlogreg.numerics.native import openblas
from rlogreg.numerics.native.compiling import inlined
from rlogreg.numerics.native.instructions.intrinsics import call_dgemv, product_plus
from rlogreg.numerics.native.instructions.simd import (
    LANES,
    Lanes,
    load,
    load_transposed,
    prefetch,
    products_plus,
    spread,
    store,
)
from rlogreg.numerics.native.tiles import STRIP, padded

FEW_COLUMNS = 2
_NOTHING = np.empty(0)


class Products(NamedTuple):
    is_fused: bool
    dgemv: int = 0  # its address, if there is a BLAS; the rest is only for that
    by_columns: Input = _NOTHING  # X
    by_rows: Input = _NOTHING  # which is t(X) by columns, as R copies it
    whole: Floats = _NOTHING  # a score for each row, and then its residual


IN_ORDER = {is_fused: Products(is_fused) for is_fused in (False, True)}


class Multiplier:
    """Prepares X for an arithmetic, once for any number of fits."""

    def __init__(
        self, arithmetic: Arithmetic, X: Floats, columns: int, *, is_for_gradient: bool = True
    ) -> None:
        """If there are more `columns` than X has, a column of ones comes first."""
        self.arithmetic, self._rows = arithmetic, len(X)
        self._library = arithmetic.blas and openblas.load(arithmetic.blas)
        if self._library:
            self._by_columns = design(X, columns, "F").ravel("F")
            self._by_rows = design(X, columns, "C").ravel() if is_for_gradient else _NOTHING

    def new_products(self) -> Products:
        """For one fit, which the calling thread leads."""
        if not self._library:
            return IN_ORDER[self.arithmetic.is_fused]
        whole = np.zeros(padded(self._rows))
        return Products(False, self._library.dgemv(), self._by_columns, self._by_rows, whole)


def design(X: Floats, columns: int, order: Literal["C", "F"]) -> Floats:
    """X in this order for a BLAS, behind a column of ones if `columns` leaves room for one."""
    if len(X) >= 2**31:
        raise InputError(f"X has {len(X):,} rows, more than R and its OpenBLAS can count")
    if columns == X.shape[1]:
        return np.asarray(X, order=order)
    whole = np.empty((len(X), columns), order=order)
    whole[:, 0], whole[:, 1:] = 1.0, X
    return whole


@inlined
def begin(products: Products, rows: int, theta: Input) -> None:
    """Before the blocks of a pass over all `rows`."""
    if products.dgemv:
        for i in range(rows):  # some versions multiply what is there by 0
            products.whole[i] = 0.0
        call_dgemv(products.dgemv, rows, products.by_columns, theta, products.whole)


@inlined
def scores(
    products: Products, tiles: Floats, start: int, rows: int, theta: Input, z: Floats
) -> None:
    """z = X theta, for the rows from `start`, which are at the front of `tiles`."""
    if products.dgemv:
        for i in range(0, rows, LANES):
            store(z, i, load(products.whole, start + i))
    else:
        scores_in_order(tiles, rows, theta, z, products.is_fused)


@inlined
def add_gradient(
    products: Products,
    tiles: Floats,
    start: int,
    rows: int,
    residuals: Floats,
    totals: Floats,
    ahead: int,
) -> None:
    """Add these rows' share of X' residuals. `totals` starts at 0, and is whole after `end`."""
    if products.dgemv:
        for i in range(0, rows, LANES):
            store(products.whole, start + i, load(residuals, i))
    else:
        add_gradient_in_order(tiles, rows, residuals, totals, ahead, products.is_fused)


@inlined
def end(products: Products, rows: int, totals: Floats) -> None:
    if products.dgemv:
        call_dgemv(products.dgemv, len(totals), products.by_rows, products.whole[:rows], totals)


@inlined
def scores_in_order(tiles: Floats, rows: int, theta: Input, z: Floats, is_fused: bool) -> None:
    for i in range(0, rows, STRIP):
        t = i // LANES
        a = b = c = d = spread(0.0)
        for j in range(tiles.shape[1]):
            coefficient = spread(theta[j])
            a = products_plus(load(tiles, (t, j, 0)), coefficient, a, is_fused)
            b = products_plus(load(tiles, (t + 1, j, 0)), coefficient, b, is_fused)
            c = products_plus(load(tiles, (t + 2, j, 0)), coefficient, c, is_fused)
            d = products_plus(load(tiles, (t + 3, j, 0)), coefficient, d, is_fused)
        store(z, i, a)
        store(z, i + LANES, b)
        store(z, i + 2 * LANES, c)
        store(z, i + 3 * LANES, d)


@inlined
def _plus_square(
    totals: Lanes, tiles: Floats, t: int, j: int, residuals: Floats, ahead: int, is_fused: bool
) -> Lanes:
    """Add tile t's rows to the totals of the columns from j on."""
    square = load_transposed(tiles, (t, j, 0), 8 * LANES)
    for k in range(LANES):
        totals = products_plus(square[k], residuals[np.uint64(t * LANES + k)], totals, is_fused)
        prefetch(tiles, (t + ahead, j + k, 0))
    return totals


@inlined
def add_gradient_in_order(
    tiles: Floats, rows: int, residuals: Floats, totals: Floats, ahead: int, is_fused: bool
) -> None:
    """This leaves the memory idle, so meanwhile as many tiles are fetched from `ahead` on."""
    columns = tiles.shape[1]
    in_lanes, last = columns - columns % LANES, columns - LANES
    # Many left-over columns make a square with some before them, whose totals it finds again.
    has_overlap = last > 0 and columns % LANES > FEW_COLUMNS
    last_totals = load(totals, last) if has_overlap else spread(0.0)
    for t in range((rows + LANES - 1) // LANES):
        for j in range(0, in_lanes, LANES):
            store(totals, j, _plus_square(load(totals, j), tiles, t, j, residuals, ahead, is_fused))
        if has_overlap:
            last_totals = _plus_square(last_totals, tiles, t, last, residuals, ahead, is_fused)
            continue
        for j in range(in_lanes, columns):
            single = totals[np.uint64(j)]
            for k in range(LANES):
                cell = tiles[np.uint64(t), np.uint64(j), k]
                single = product_plus(cell, residuals[np.uint64(t * LANES + k)], single, is_fused)
            totals[np.uint64(j)] = single
            prefetch(tiles, (t + ahead, j, 0))
    if has_overlap:
        store(totals, last, last_totals)
