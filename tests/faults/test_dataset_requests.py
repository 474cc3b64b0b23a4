"""Datasets go through the SDK's handwritten client, which has its own retries and errors."""

import errno

import pytest

from goldgate.api.budget import RequestBudget
from goldgate.api.datasets import Datasets
from goldgate.errors import GoldgateError
from goldgate.errors.explaining import explained
from goldgate.sandbox import Reply
from support.story import Story


@pytest.mark.parametrize(("header", "sleeps"), [("0.5", [0.5]), ("86400", [60]), ("soon", [])])
def test_any_retry_after_is_retried_within_a_minute(stage, monkeypatch, header, sleeps):
    staged, slept = stage(Story()), []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", slept.append)
    staged.sandbox.faults.add(Reply(429, {}, {"Retry-After": header}), on="/datasets")
    assert Datasets(staged.project.api.client).find("absent") is None
    assert slept == sleeps


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), "Free some space"),
        (GoldgateError("Cannot use the Redis server"), "Redis"),
    ],
)
def test_a_failing_budget_is_not_blamed_on_langsmith(stage, monkeypatch, failure, words):
    def spend(*_):
        raise failure

    datasets = Datasets(stage(Story()).project.api.client)
    monkeypatch.setattr(RequestBudget, "spend", spend)
    with pytest.raises(GoldgateError, match=words), explained():
        datasets.find("absent")
