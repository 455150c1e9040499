"""The parameters and hyperparameters of a fitted Gaussian CRF."""

from dataclasses import dataclass

from mienspot.core.arrays import Bools, Floats
from mienspot.crf.chain import smooth_chain
from mienspot.crf.rule_features import RandomRuleFeatures

RIDGE = 1e-4


@dataclass(frozen=True, slots=True)
class Hyperparameters:
    """The penalties, and the strength γ of the temporal chain."""

    alpha: float
    ridge: float = RIDGE
    coupling: float = 0.0
    alpha_precision: float | None = None  # None: the same as alpha


@dataclass(frozen=True, slots=True, eq=False)
class CRFParameters:
    """Λ and Θ for standardised columns, and the linear map that they give in the data's own units."""

    setting: Hyperparameters
    precision: Floats
    theta: Floats
    weights: Floats
    intercept: Floats
    rules: RandomRuleFeatures | None = None  # if given, they transform the inputs first

    def predict_frame_wise(self, inputs: Floats) -> Floats:
        """Return the `(rows, outputs)` mean for `inputs`, without the temporal chain."""
        return (self.rules(inputs) if self.rules else inputs) @ self.weights + self.intercept

    def predict_mean(self, inputs: Floats, links: Bools) -> Floats:
        """Return the `(rows, outputs)` mean for `inputs`, with the chain over `links`."""
        return smooth_chain(self.predict_frame_wise(inputs), links, self.setting.coupling)
