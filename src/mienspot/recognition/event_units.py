"""Names the action units of an event from its flow alone. `spot` imports this, so it needs only NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mienspot.core.events import Expression
from mienspot.core.facs import format_action_units
from mienspot.core.recording import Motion
from mienspot.core.storage import SHIPPED_MODELS
from mienspot.recognition.anatomy import compute_plausibility
from mienspot.recognition.event_path import EventPath
from mienspot.recognition.recognizer import Recognizer
from mienspot.recognition.targets import parse_unit_name

MIN_AUC = 0.75
MIN_PROBABILITY = 1 / 3  # a rare unit's best F1 lies lower, where most predictions would be wrong
_MIN_FALLBACK_PROBABILITY = 0.1
_CHEEK_RAISER = 6  # no region lies on the cheeks, so flow predicts it merely from AU12
_LIP_PRESSOR, _LIPS_PART = 24, 25


@dataclass(frozen=True, slots=True, eq=False)
class ActionUnitModel:
    """A recogniser of action units from region motion, limited to the units that it predicts well."""

    recognizer: Recognizer

    @property
    def assessed(self) -> tuple[int, ...]:
        """The units that reached `MIN_AUC` on held-out people."""
        return tuple(self._find_columns())

    def assign_action_units(
        self, motion: Motion, expressions: Sequence[Expression], factors: Mapping[int, float] | None = None
    ) -> list[Expression]:
        """Return `expressions` with `action_units` and `au_probabilities` filled.

        Where no unit reaches its threshold, the likeliest is named, unless it is itself unlikely.

        Args:
            motion: The face's flow.
            expressions: The events to describe.
            factors: If given, only these units are assessed, and each one's probability is multiplied by
                its factor.
        """
        columns = {
            unit: column
            for unit, column in self._find_columns().items()
            if factors is None or unit in factors
        }
        thresholds = np.maximum(self.recognizer.calibration.thresholds, MIN_PROBABILITY)
        described = []
        for event in expressions:
            path = EventPath(motion, event)
            row = self.recognizer.predict_events([path])[0, list(columns.values())]
            row = (
                row
                * compute_plausibility(path, columns)
                * [factors[unit] if factors else 1 for unit in columns]
            )
            probabilities = dict(zip(columns, row.tolist(), strict=True))
            named = {unit for unit in columns if probabilities[unit] >= thresholds[columns[unit]]}
            likeliest = max(probabilities, key=probabilities.__getitem__, default=None)
            # A face that was never seen at rest may not have moved.
            if likeliest and probabilities[likeliest] >= _MIN_FALLBACK_PROBABILITY and event.cut != "both":
                named = named or {likeliest}
            if named >= {_LIP_PRESSOR, _LIPS_PART}:
                named.remove(min((_LIP_PRESSOR, _LIPS_PART), key=probabilities.__getitem__))
            described.append(
                replace(event, action_units=format_action_units(named), au_probabilities=probabilities)
            )
        return described

    def _find_columns(self) -> dict[int, int]:
        units, aucs = map(parse_unit_name, self.recognizer.targets.names), self.recognizer.held_out_auc
        return {
            unit: column
            for column, unit in enumerate(units)
            if aucs[column] >= MIN_AUC and unit != _CHEEK_RAISER
        }


def load_action_unit_model() -> ActionUnitModel:
    """Return the shipped model, which is for research only."""
    return ActionUnitModel(Recognizer.load(SHIPPED_MODELS / "action_units.npz"))
