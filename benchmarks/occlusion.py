"""Train the occlusion classifiers on portraits with simulated occluders, and score held-out people."""

import argparse
from pathlib import Path

import numpy as np
from occlusion_data.samples import load_portrait, simulate_sample
from sklearn.linear_model import LogisticRegression

from mienspot.core.storage import write_archive
from mienspot.face.attention import AttentionMesh
from mienspot.face.occlusion import CLASSIFIER_HEADS, MODEL_KIND, MODEL_PATH, MODEL_VERSION

CLASSIFIER_NAMES = ("mouth", "left brow", "left eye", "right brow", "right eye")
# For each classifier, the covered fractions below and above which a sample is labelled. Others are not used.
MAX_CLEAR_COVERAGE = (0.15, 0.3, 0.15, 0.3, 0.15)
MIN_OCCLUDED_COVERAGE = (0.45, 0.6, 0.45, 0.6, 0.45)
REGULARIZATION = 100.0


def simulate_activations(portraits, seeds):
    """Yield the mesh's activations, the covered fractions and the portrait's index, where it finds a face."""
    network = AttentionMesh()
    for seed in seeds:
        index = seed % len(portraits)
        image, coverage = simulate_sample(np.random.default_rng(seed), *portraits[index])
        _, presence, activations = network.predict_vertices(image)
        if presence > 0:
            yield activations.astype(np.float16), coverage, index


def iter_training_sets(activations, coverage):
    """Yield each classifier's rows, features and labels."""
    for head, covered, low, high in zip(
        CLASSIFIER_HEADS, coverage.T, MAX_CLEAR_COVERAGE, MIN_OCCLUDED_COVERAGE, strict=True
    ):
        rows = np.flatnonzero((covered < low) | (covered > high))
        yield rows, activations[rows, head].astype(np.float32), covered[rows] > high


def fit_classifier(features, labels):
    """Return the weights and the bias of a logistic regression, for unscaled `features`."""
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    scale = deviation + 0.1 * deviation.mean()
    model = LogisticRegression(alpha=REGULARIZATION, max_iter=300, tol=1e-3)
    model.fit((features - mean) / scale, labels)
    weights = model.coef_[0] / scale
    return weights, model.intercept_[0] - weights @ mean


def write_model(path, activations, coverage):
    classifiers = [fit_classifier(*data) for _, *data in iter_training_sets(activations, coverage)]
    weights, biases = (np.array(values, np.float32) for values in zip(*classifiers, strict=True))
    meta = {"trained_on": "Face Research Lab London Set (DeBruine and Jones, CC BY 4.0), simulated occluders"}
    write_archive(path, MODEL_KIND, MODEL_VERSION, meta, {"weights": weights, "biases": biases})


def print_held_out_errors(activations, coverage, is_held_out):
    training_sets = iter_training_sets(activations, coverage)
    for name, (rows, features, labels) in zip(CLASSIFIER_NAMES, training_sets, strict=True):
        is_test = is_held_out[rows]
        weights, bias = fit_classifier(features[~is_test], labels[~is_test])
        predicted, expected = features[is_test] @ weights + bias > 0, labels[is_test]
        print(
            f"{name}: {predicted[expected].mean():.1%} of {expected.sum()} occluded and "
            f"{predicted[~expected].mean():.1%} of {(~expected).sum()} clear images have a positive logit"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory, which holds portraits/")
    parser.add_argument("--samples", type=int, default=6000)
    parser.add_argument("--write", action="store_true", help="replace the shipped model")
    options = parser.parse_args()
    paths = sorted((options.data / "portraits").glob("*.jpg"))
    samples = simulate_activations([load_portrait(path) for path in paths], range(options.samples))
    activations, coverage, indices = map(np.array, zip(*samples, strict=True))
    subjects = np.unique([path.stem.partition("_")[0] for path in paths], return_inverse=True)[1]
    print_held_out_errors(activations, coverage, subjects[indices] % 4 == 0)
    if options.write:
        write_model(MODEL_PATH, activations, coverage)


if __name__ == "__main__":
    main()
