"""The sufficient statistics of training: sums that add across chunks and subjects."""

from dataclasses import dataclass

import numpy as np

from mienspot.core.arrays import Bools, Floats
from mienspot.crf.chain import compute_chain_radius, smooth_chain
from mienspot.crf.model import RIDGE
from mienspot.crf.problem import Problem

CHUNK_ROWS = 4096


@dataclass(frozen=True, slots=True, eq=False)
class Moments:
    """Centred sums over columns that hold the inputs and then the outputs.

    Attributes:
        count: The number of rows.
        inputs: The number of input columns.
        mean: Each column's mean.
        squares: Each column's sum of squares, without the chain.
        products: The matrix of cross products, with the chain applied.
    """

    count: int
    inputs: int
    mean: Floats
    squares: Floats

    products: Floats

    @classmethod
    def compute(cls, inputs: Floats, outputs: Floats, links: Bools, coupling: float) -> Moments:
        """Return the moments of the rows, read in chunks so that memory does not grow with their number.

        Args:
            inputs: `(rows, inputs)`.
            outputs: `(rows, outputs)`.
            links: Whether each row follows the previous one in time.
            coupling: γ of the temporal chain, or 0.
        """
        count, n = inputs.shape
        # Subtracting the first row preserves precision, and leaves a constant column exactly zero.
        origin = np.concatenate([inputs[0], outputs[0]], dtype=np.float64)
        sums, squares = np.zeros((2, len(origin)))
        products = np.zeros((len(origin), len(origin)))
        margin = compute_chain_radius(coupling) if coupling else 0
        for start in range(0, count, CHUNK_ROWS):
            padded = slice(max(start - margin, 0), start + CHUNK_ROWS + margin)
            core = slice(start - padded.start, start - padded.start + CHUNK_ROWS)
            rows = np.hstack([inputs[padded], outputs[padded]]) - origin
            sums += rows[core].sum(axis=0)
            squares += np.einsum("ij,ij->j", rows[core], rows[core])
            if coupling:
                products[:n, :n] += (
                    rows[core, :n].T @ smooth_chain(rows[:, :n], links[padded], coupling)[core]
                )
                products[:, n:] += rows[core].T @ rows[core, n:]
                steps = np.diff(rows[:, n:], axis=0, prepend=rows[:1, n:])[core][links[padded][core]]
                products[n:, n:] += coupling * steps.T @ steps
            else:
                products += rows.T @ rows
        products = np.triu(products) + np.triu(products, 1).T
        shift = sums / count
        return cls(
            count, n, origin + shift, squares - sums * shift, products - count * np.outer(shift, shift)
        )

    def __add__(self, other: Moments) -> Moments:
        count = self.count + other.count
        difference, weight = other.mean - self.mean, self.count * other.count / count
        return Moments(
            count,
            self.inputs,
            self.mean + difference * other.count / count,
            self.squares + other.squares + weight * difference**2,
            self.products + other.products + weight * np.outer(difference, difference),
        )

    @property
    def scale(self) -> Floats:
        """Each column's standard deviation, or 1 where it is constant."""
        deviation = np.sqrt(np.maximum(self.squares, 0) / self.count)
        return np.where(deviation > 1e-14 * np.abs(self.mean), deviation, 1.0)

    def build_problem(self, ridge: float) -> Problem:
        """Return the problem on standardised columns, with `ridge` added to the diagonal of Sxx."""
        n, scale = self.inputs, self.scale
        standard = self.products / (self.count * np.outer(scale, scale))
        standard[np.diag_indices(len(scale))] += np.where(np.arange(len(scale)) < n, ridge, RIDGE)
        return Problem(standard[:n, :n].copy(), standard[:n, n:].copy(), standard[n:, n:].copy())
