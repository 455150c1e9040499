"""Find when facial expressions happen in a long video, and which action units moved.

Each name is imported when it is first used, so that importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mienspot.core.errors import MienspotError, MienspotWarning, UsageError
from mienspot.core.version import __version__

if TYPE_CHECKING:
    from mienspot.api.conversion import convert
    from mienspot.api.demo import Demo, run_demo
    from mienspot.api.epochs import Epochs, extract_epochs
    from mienspot.api.extraction import Extraction, extract
    from mienspot.api.measuring import Measurement, measure_signals
    from mienspot.api.recognize import (
        RecognitionEvaluation,
        evaluate_recognizer,
        plot_convergence,
        train_recognizer,
    )
    from mienspot.api.recognizer import Predictions, RecognitionModel, load_recognizer
    from mienspot.api.result import Result
    from mienspot.api.scoring import score
    from mienspot.api.spotters import SpottingEvaluation, evaluate_spotter, train_spotter
    from mienspot.api.spotting import spot
    from mienspot.api.statistics import compare_dyads, summarize_actions
    from mienspot.core.events import Action, Coding, Expression, Gap, Observation
    from mienspot.core.signals import FaceSignals, FrameSignals
    from mienspot.crf.estimator import SparseGCRF, SparseGCRFCV
    from mienspot.datasets.importing import import_data_set
    from mienspot.evaluation.recognition import OutOfFoldPredictions
    from mienspot.evaluation.spotting import Prediction, StudyResult
    from mienspot.metrics.agreement import Agreement, UnitAgreement
    from mienspot.metrics.comparison import Comparison
    from mienspot.metrics.counts import Counts, Scores
    from mienspot.pipeline.job import Run
    from mienspot.pipeline.recognition_job import FacePredictions
    from mienspot.recognition.recognizer import Recognizer
    from mienspot.recognition.targets import Targets
    from mienspot.spotting.recipes import Recipe, Settings
    from mienspot.spotting.samples import TrainingSample
    from mienspot.spotting.spotter import Spotter

__all__ = [
    "Action",
    "Agreement",
    "Coding",
    "Comparison",
    "Counts",
    "Demo",
    "Epochs",
    "Expression",
    "Extraction",
    "FacePredictions",
    "FaceSignals",
    "FrameSignals",
    "Gap",
    "Measurement",
    "MienspotError",
    "MienspotWarning",
    "Observation",
    "OutOfFoldPredictions",
    "Prediction",
    "Predictions",
    "Recipe",
    "RecognitionEvaluation",
    "RecognitionModel",
    "Recognizer",
    "Result",
    "Run",
    "Scores",
    "Settings",
    "SparseGCRF",
    "SparseGCRFCV",
    "Spotter",
    "SpottingEvaluation",
    "StudyResult",
    "Targets",
    "TrainingSample",
    "UnitAgreement",
    "UsageError",
    "__version__",
    "compare_dyads",
    "convert",
    "evaluate_recognizer",
    "evaluate_spotter",
    "extract",
    "extract_epochs",
    "import_data_set",
    "load_recognizer",
    "measure_signals",
    "plot_convergence",
    "run_demo",
    "score",
    "spot",
    "summarize_actions",
    "train_recognizer",
    "train_spotter",
]

_NAMES_BY_MODULE = {
    "api.conversion": ("convert",),
    "api.demo": ("Demo", "run_demo"),
    "api.epochs": ("Epochs", "extract_epochs"),
    "api.extraction": ("Extraction", "extract"),
    "api.measuring": ("Measurement", "measure_signals"),
    "api.recognize": ("RecognitionEvaluation", "evaluate_recognizer", "plot_convergence", "train_recognizer"),
    "api.recognizer": ("Predictions", "RecognitionModel", "load_recognizer"),
    "api.result": ("Result",),
    "api.scoring": ("score",),
    "api.spotters": ("SpottingEvaluation", "evaluate_spotter", "train_spotter"),
    "api.spotting": ("spot",),
    "api.statistics": ("compare_dyads", "summarize_actions"),
    "core.events": ("Action", "Coding", "Expression", "Gap", "Observation"),
    "core.signals": ("FaceSignals", "FrameSignals"),
    "crf.estimator": ("SparseGCRF", "SparseGCRFCV"),
    "datasets.importing": ("import_data_set",),
    "evaluation.recognition": ("OutOfFoldPredictions",),
    "evaluation.spotting": ("Prediction", "StudyResult"),
    "metrics.agreement": ("Agreement", "UnitAgreement"),
    "metrics.comparison": ("Comparison",),
    "metrics.counts": ("Counts", "Scores"),
    "pipeline.job": ("Run",),
    "pipeline.recognition_job": ("FacePredictions",),
    "recognition.recognizer": ("Recognizer",),
    "recognition.targets": ("Targets",),
    "spotting.recipes": ("Recipe", "Settings"),
    "spotting.samples": ("TrainingSample",),
    "spotting.spotter": ("Spotter",),
}

if not TYPE_CHECKING:  # otherwise type checkers would accept any name

    def __getattr__(name):
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
