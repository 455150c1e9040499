"""The population's neutral face, for inputs that do not show a person's own."""

# Medians of 77 neutral portraits, in % of the inter-ocular distance. The standard deviations between people
# are 1.3 for the eyes, 3.5 for the brows, 2.4 for the mouth corners and 0.5 for the lips.
POPULATION_NEUTRAL = {
    "eye_openness_left": 9.5,
    "eye_openness_right": 9.5,
    "brow_left": 27.1,
    "brow_right": 27.1,
    "mouth_corner_left": -13.3,
    "mouth_corner_right": -13.3,
    "lip_gap": 0.1,
}
