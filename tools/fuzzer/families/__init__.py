"""Kinds of loop nests. Each function appends one to three to a kernel."""

from collections.abc import Callable

from ..builder import Builder
from . import (cells, contraction, fields, freeform, lanes, listed, rewritten,
               scalars, stencil, sweep)

WEIGHTS: dict[Callable[[Builder], None], int] = {
    contraction.product: 24,
    contraction.factorization: 5,
    contraction.convolution: 4,
    rewritten.blocked: 4,
    rewritten.diagonals: 3,
    rewritten.scatter: 3,
    rewritten.skipping_closure: 1,
    stencil.time_stepped: 20,
    stencil.wavefront: 3,
    sweep.pipeline: 17,
    sweep.column_major: 9,
    sweep.row_filter: 5,
    sweep.row_copies: 3,
    scalars.reduction: 4,
    scalars.carried: 2,
    scalars.scratch_row: 3,
    listed.rows: 5,
    listed.borders: 4,
    listed.groups: 3,
    fields.long_body: 2,
    lanes.ordered: 7,
    lanes.neighbours: 3,
    cells.until_done: 9,
    cells.structures: 6,
    cells.windows: 3,
    cells.table: 7,
    cells.columns: 3,
    freeform.nest: 7,
}
