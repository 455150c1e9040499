"""Accuracy of `recognize evaluate --features signals` on PEDFE's six classes, from pixels.

The shipped AU model was trained on these people, so each clip is measured by the fold model that was not.
"""

import argparse
import csv
from pathlib import Path

from event_corpus import Corpus
from recognition_accuracy import print_methods

from mienspot.core.events import Coding
from mienspot.core.recording import Sample, Study
from mienspot.evaluation.recognition import cross_validate
from mienspot.recognition.dataset import Task, build_dataset


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data directory")
    parser.add_argument("models", type=Path, help="the directory of the AU model's fold models")
    parser.add_argument("work", type=Path, help="a directory for the extracted motion")
    parser.add_argument("--folds", type=int, default=10)
    parser.add_argument("--baselines", action="store_true", help="also run the three baselines")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    corpus = Corpus(arguments.data, arguments.models, arguments.work)
    samples = tuple(
        Sample(face, Coding(entry.name, subject=entry.person, label=entry.truth.label))
        for entry in corpus.list_pedfe_entries()
        if (face := corpus.load_face(entry))
    )
    examples = build_dataset([Study("pedfe", samples)], Task(features="signals"))
    methods = cross_validate(
        examples, folds=arguments.folds, baselines=arguments.baselines, jobs=arguments.jobs
    )
    print_methods("`pedfe`, clips", methods, examples.targets.names)
    held_out = methods["sparse_crf"]
    correct_count = int(held_out.truth[held_out.decisions].sum())
    clip_count = len(
        list(csv.DictReader((arguments.data / "studies/pedfe/labels.csv").read_text().splitlines()))
    )
    print(f"\n{correct_count} correct of {len(held_out.truth)} clips scored.")
    print(f"Accuracy over all {clip_count} clips, the others counted wrong: {correct_count / clip_count:.3f}")


if __name__ == "__main__":
    main()
