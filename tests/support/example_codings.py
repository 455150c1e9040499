"""A model's result with one of everything that the file formats hold."""

from mienspot.core.events import Action, Coding, Expression, Gap, Observation

MARKUP_NAME = '<b>&"é=1'
OBSERVED = ((0.0, 40.0), (50.0, 70.0))
SMILE = Expression(
    1.0,
    3.0,
    "macro",
    2.0,
    0.75,
    "6+12",
    {4: 0.125, 6: 0.5, 12: 0.875},
    cut="start",
    during_speech=True,
    peak=2.5,
)
FROWN = Expression(2.5, 4.0, "macro", action_units="4", au_probabilities={4: 0.75, 6: 0.25}, side="left")
TWITCH = Expression(4.0, 4.25, "micro", au_probabilities={4: 0.25, 6: 0.0, 12: 0.0})
ACTIONS = (
    Action("AU12", 1.0, 3.0, 2.0, 2.5, "both", 4.0, during_speech=True),
    Action("AU6", 1.5, 2.5, 2.0, 1.5),
    Action("blink", 5.0, 5.25, 5.125, 0.125),
    Action("AU12", 8.0, 9.0, 8.5, 1.25, "right"),
)
OBSERVATION = Observation(
    70.0,
    25.0,
    observed=OBSERVED,
    unobserved=(Gap(40.0, 50.0, "no face"),),
    eye_span_px=90.0,
    noise_percent=0.125,
    model="default",
    settings={"face": "all", "start": None},
    candidates=(Expression(9.0, 9.25, "micro", score=0.25, status="unreviewed", rejection_reason="blink"),),
    warnings=("dim",),
    action_spans={"AU4": OBSERVED, "AU6": OBSERVED, "AU12": ((0.0, 30.0),), "blink": OBSERVED},
)
RESULT = Coding(
    MARKUP_NAME,
    (SMILE, FROWN, TWITCH),
    face=1,
    media="/videos/a b.mp4",
    media_start_s=0.5,
    assessed_action_units=(4, 6, 12),
    observation=OBSERVATION,
    actions=ACTIONS,
)
