"""Reads the words that judges answer with, as a trial of the judge reads them."""

from collections.abc import Iterator

import pyarrow as pa

from goldgate.tables.session import Row, Tables


def judge_words(words: pa.Table, tables: Tables) -> Iterator[Row]:
    for row in words.to_pylist():
        score = tables.policy.rubric[row["key"]].score_of_word(row["word"], by_judge=True)
        if score is not None:
            yield row | {"score": score}
