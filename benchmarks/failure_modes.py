"""python -m benchmarks.failure_modes URL MODEL [--notes N] [--reply-tokens N]

Has the model behind an OpenAI-compatible endpoint assign failure modes to the notes of TofuEval
(Tang and others, NAACL 2024), as the daily job would, and scores it against the types that its
linguists chose. The descriptions of the modes are our own, and were not tuned on the notes.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from benchmarks.simulations.public_ratings import DATA

from goldgate.policy.judge import Model
from goldgate.quality.labelling import assign
from goldgate.services.models import ChatModel
from goldgate.stats.intervals import wilson_limits

MODES = {
    "extrinsic_information": "It says something that the source does not mention.",
    "nuanced_meaning_shift": "It rewords the source so that the meaning changes slightly.",
    "reasoning_error": "It draws a wrong conclusion from what the source says.",
    "mis_referencing": "It gives a statement or property to the wrong person or thing.",
    "stating_opinion_as_fact": "It presents someone's opinion as a fact.",
    "tense_modality_error": "It gets the tense or the certainty wrong.",
    "contradiction": "It says the opposite of the source.",
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("--notes", type=int, default=966)
    parser.add_argument("--reply-tokens", type=int, default=4096)
    options = parser.parse_args()

    notes = pd.read_json(DATA / "tofueval_notes/notes.jsonl", lines=True)
    notes = notes.sample(frac=1, random_state=0).head(options.notes)
    truths = notes["type"].str.lower().str.replace(r"(?<!,)[ /-]", "_", regex=True).str.split(", ")
    settings = Model(
        name=options.model,
        base_url=options.url,
        temperature=0,
        concurrency=1,
        max_reply_tokens=options.reply_tokens,
    )
    with TemporaryDirectory() as cache:
        found = assign(ChatModel(settings, Path(cache)), MODES, [[note] for note in notes["note"]])

    commonest = truths.explode().mode()[0]
    pairs = list(zip(found, truths, strict=True))
    hits = {
        "Right: it names only types that the linguists gave": [
            bool(own) and set(own) <= set(truth) for own, truth in pairs
        ],
        "Named no mode": [not own for own in found],
        f"Always answering {commonest}": [commonest in truth for truth in truths],
    }
    for name, each in hits.items():
        low, high = wilson_limits(sum(each) / len(each), len(each))
        print(f"{name}: {sum(each)} of {len(each)} ({low:.0%} to {high:.0%})")


if __name__ == "__main__":
    main()
