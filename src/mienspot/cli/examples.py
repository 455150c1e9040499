"""The examples at the end of each help page: a description and a command line, by command."""

EXAMPLES: dict[str, tuple[tuple[str, str], ...]] = {
    "": (
        ("Try it on a simulated video", "demo"),
        (
            "Find expressions, and check them",
            "spot talk.mp4 -o events.csv --report review.html",
        ),
        ("Show the options of a command", "spot --help"),
    ),
    "spot": (
        ("Print the expressions in one video", "spot talk.mp4"),
        ("Run a study, with a page for reviewing it", "spot videos/ -o events.csv --report review.html"),
        ("Add blinks, nods and every frame's values", "spot talk.mp4 --actions act.csv --signals frames.csv"),
        ("Write ELAN tiers", "spot talk.mp4 -o talk.eaf --person P1 --behavior smile=12 --behavior nod"),
        ("Make a figure and an annotated copy", "spot talk.mp4 --plot talk.png --video annotated.mp4"),
    ),
    "measure": (
        ("Every frame of a video", "measure talk.mp4 -o signals.csv"),
        ("A directory of photographs, one row a face", "measure photos/ -o signals.csv"),
        ("For scripts that read OpenFace's columns", "measure videos/ -o signals.csv --layout openface"),
    ),
    "summarize": (
        (
            "Count each action by task segment",
            "summarize results.json --segments segments.csv -o summary.csv",
        ),
        (
            "Add a combination of AUs",
            'summarize results.json --combination "social=AU12 without AU6" -o s.csv',
        ),
    ),
    "epochs": (
        (
            "Average AU12 after each stimulus",
            "epochs signals.csv --segments stimuli.csv --channel au12 -o means.csv --plot means.png",
        ),
    ),
    "dyads": (
        ("Compare two cameras that started 1.25 s apart", "dyads results.json --offset 1.25 -o dyads.csv"),
    ),
    "extract": (
        ("Measure the videos once", "extract videos/ -o motion/"),
        ("Then try settings in seconds", "spot motion/ --threshold 0.4"),
    ),
    "score": (
        ("Compare found events with a coder's", "score events.csv labels.csv"),
        ("Compare two coders, with their action units", "score ann.eaf bo.eaf --any-kind"),
    ),
    "convert": (
        ("Open named tiers in ELAN", "convert events.json talk.eaf --person P1 --behavior smile=12"),
        ("Add two cameras to a transcript", "convert events.json both.eaf --add-to talk.eaf"),
        ("Count the reviewed events of each recording", "convert labels.csv summary.csv --summary"),
    ),
    "import": (("Make a study of SAMM Long Videos", "import samm downloads/samm/ -o samm/"),),
    "train": (("Adapt the default model to your labels", "train study/ --from default -o mine.npz"),),
    "evaluate": (
        ("Score the default model on your labels", "evaluate study/ --model default"),
        ("Cross-validate an adapted model by subject", "evaluate study/ --from default --folds 5"),
    ),
    "recognize": (("Show the options of one step", "recognize train --help"),),
    "recognize train": (("Learn the labels of a study", "recognize train study/ -o labels.npz"),),
    "recognize predict": (("Label new videos", "recognize predict labels.npz videos/ -o predictions.csv"),),
    "recognize evaluate": (("Cross-validate by subject", "recognize evaluate study/ --folds 5"),),
    "demo": (("Write the video and its review page in mienspot-demo/", "demo"),),
}
