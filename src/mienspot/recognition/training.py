"""Train a recogniser: choose its setting and calibration on held-out subjects, then fit to all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from mienspot.core.errors import MienspotError
from mienspot.crf.cross_validation import Fitter, Group, fit_groups, predict_out_of_fold
from mienspot.crf.model import CRFParameters, Hyperparameters
from mienspot.crf.rule_features import RandomRuleFeatures
from mienspot.recognition.calibration import Calibration
from mienspot.recognition.examples import Examples
from mienspot.recognition.recognizer import Recognizer

FOLDS = 4
FRAME_RIDGES = (0.03, 0.3)
COUPLING = 30.0  # smooths over about a fifth of a second


def list_sparse_settings(examples: Examples) -> list[Hyperparameters]:
    """Return the hyperparameters that cross-validation chooses from.

    Events have no neighbours, and a whole clip's class never changes, so neither has a chain to learn.
    """
    if examples.features == "motion":
        return [Hyperparameters(alpha, 4.0) for alpha in (0.06, 0.03)]
    couplings = (0.0,) if examples.targets.whole_clip else (0.0, COUPLING)
    return [
        Hyperparameters(alpha, ridge, coupling)
        for coupling in couplings
        for ridge in FRAME_RIDGES
        for alpha in (0.02, 0.004)
    ]


def fit_recognizer(examples: Examples, folds: int = FOLDS) -> Recognizer:
    """Return a sparse CRF for `examples`, tuned on `folds` groups of subjects."""
    return fit_recognizers(examples, [list_sparse_settings(examples)], fit_groups, folds)[0]


def fit_recognizers(
    examples: Examples, choices: Sequence[Sequence[Hyperparameters]], fitter: Fitter, folds: int = FOLDS
) -> list[Recognizer]:
    """Return a recogniser for each list of settings in `choices`. The lists share their folds' work."""
    examples = examples.split_single_subject(folds)
    if len(examples.subjects) < 2:
        raise MienspotError("One labelled clip or event is too little to learn from. Label more.")
    if examples.features == "motion":
        fitter = partial(_fit_on_rules, fitter)
    means = predict_out_of_fold(examples.groups, _sort_for_warm_start(*choices), folds, fitter)
    auc = {setting: examples.compute_aucs(scores) for setting, scores in means.items()}
    truth = examples.truth
    weights = np.sqrt((examples.pool_rows(truth) == 1).sum(axis=0))  # a rare label's AUC is mostly chance
    chosen = [max(settings, key=lambda setting: np.nansum(weights * auc[setting])) for settings in choices]
    fits = {
        parameters.setting: parameters for parameters in fitter(examples.groups, _sort_for_warm_start(chosen))
    }
    return [
        Recognizer(
            examples.features,
            examples.targets,
            fits[best],
            Calibration.fit(means[best], truth, examples.targets.whole_clip),
            auc[best],
        )
        for best in chosen
    ]


def _sort_for_warm_start(*choices: Sequence[Hyperparameters]) -> list[Hyperparameters]:
    settings = {setting for choice in choices for setting in choice}
    return sorted(settings, key=lambda setting: (setting.coupling, -setting.ridge, -setting.alpha))


def _fit_on_rules(
    fitter: Fitter, groups: Sequence[Group], settings: Sequence[Hyperparameters]
) -> Iterator[CRFParameters]:
    """Select rules on `groups` alone, so never on held-out subjects, fit to them, and drop unused ones."""
    rows = Group.concatenate(groups)
    rules = RandomRuleFeatures.select(rows.inputs, rows.impute_outputs())
    for parameters in fitter([Group(rules(rows.inputs), rows.outputs, rows.links)], settings):
        used = np.flatnonzero(parameters.theta.any(axis=1))
        yield replace(
            parameters, theta=parameters.theta[used], weights=parameters.weights[used], rules=rules[used]
        )
