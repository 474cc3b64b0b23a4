"""python -m benchmarks.redaction [--presidio] [--tuning]"""

from collections.abc import Iterable
from importlib.util import find_spec

import click
from benchmarks.redaction import accuracy, car_hire, corpora, speed

from goldgate.policy.redaction import Redaction
from goldgate.redaction import Redactor


@click.command()
@click.option("--presidio", is_flag=True, help="Measure Presidio with en_core_web_lg too.")
@click.option("--tuning", is_flag=True, help="Use the half that is not held out, and show cases.")
def main(presidio: bool, tuning: bool) -> None:
    if not corpora.DATA.exists():
        raise click.UsageError(f"The texts are not in {corpora.DATA}.")
    redactor = Redactor(Redaction(), b"benchmark")
    sides: dict[str, accuracy.Redact] = {"Goldgate": redactor.redact}
    if presidio:
        if not (find_spec("presidio_analyzer") and find_spec("en_core_web_lg")):
            raise click.UsageError("Install the presidio extra, and spaCy's en_core_web_lg.")
        from benchmarks.redaction.peer import presidio as peer

        sides["Presidio"] = peer()
    for redact in sides.values():  # Loads the lists and the model.
        redact([{"role": "user", "content": "I am Ana Ruiz, on (415) 555-2671."}])
    speed.race(sides, not tuning)
    for side, redact in sides.items():
        for verb, rates in {
            "missed in a user's message": accuracy.missed(redact, not tuning),
            "missed in a reply": accuracy.missed(redact, not tuning, role="assistant"),
            "changed": accuracy.changed(redact, not tuning),
        }.items():
            report(f"{side}, {verb}", rates, shows_cases=tuning)
    report("Goldgate, car hire", car_hire.wrong(redactor, not tuning), shows_cases=tuning)
    speed.growth(redactor)


def report(title: str, rates: Iterable[accuracy.Rate], shows_cases: bool) -> None:
    for what, total, cases in rates:
        print(f"{title}: {what}: {len(cases)} of {total} ({len(cases) / total:.1%})")
        print("".join(f"    {case}\n" for case in cases if shows_cases), end="")


main()
