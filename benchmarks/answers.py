"""How often the default answer scorer is wrong, on sentence pairs that people rated.

Run: python benchmarks/answers.py stsbenchmark/sts-train.csv stsbenchmark/sts-test.csv

The files are the STS Benchmark (Cer, Diab, Agirre, Lopez-Gazpio and Specia, SemEval 2017). People
rated each pair from 0 to 5: 4 is "mostly equivalent", and 3 is "important information differs".
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from goldgate.experiments.answers.verdict import score_reply

OUTCOMES = {1: "passed", 0: "failed", None: "unjudged"}


def pairs(files: list[Path]) -> Iterator[tuple[str, str, str]]:
    for file in files:
        for line in file.read_text("utf-8").splitlines():
            rating, reference, reply = line.split("\t")[4:7]
            if float(rating) >= 4:
                yield "equivalent (4 to 5)", reference, reply
            elif float(rating) <= 3:
                yield "different (0 to 3)", reference, reply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    counts: dict[str, Counter[float | None]] = {}
    for kind, reference, reply in pairs(parser.parse_args().files):
        counts.setdefault(kind, Counter())[score_reply(reply, reference).value] += 1
    for kind, count in sorted(counts.items()):
        shares = (f"{n} {count[v]} ({count[v] / count.total():.1%})" for v, n in OUTCOMES.items())
        print(f"{kind}: {count.total():,} pairs; {', '.join(shares)}")


if __name__ == "__main__":
    main()
