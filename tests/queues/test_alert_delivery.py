import pytest

from goldgate.alerts import ATTEMPTS, destinations
from goldgate.errors import UsageError
from support.webhook import serve_webhook


@pytest.fixture
def webhook():
    with serve_webhook() as served:
        yield served


def send(entry):
    [destination] = destinations([entry])
    return destination.send("Flood", "120 items", is_good_news=False)


@pytest.mark.parametrize("entry", ["$HOOK", "${HOOK}/more"])
def test_the_url_may_come_from_the_environment(webhook, monkeypatch, entry):
    monkeypatch.setenv("HOOK", f"{webhook.url}\n")
    assert send(entry)
    assert [(m["title"], m["message"]) for m in webhook.messages] == [("Flood", "120 items")]


def test_a_refusal_is_retried_and_never_raises(webhook, caplog):
    webhook.refusals = ATTEMPTS + 1
    assert not send(webhook.url)
    assert send(webhook.url)
    assert webhook.titles == ["Flood"]
    assert "secret-token" not in caplog.text


@pytest.mark.parametrize(
    ("entry", "cause"),
    [("$NO_SUCH_HOOK", "NO_SUCH_HOOK is not set"), ("secret-token", "not an Apprise URL")],
)
def test_a_mistaken_entry_is_named_by_position(entry, cause, caplog):
    with pytest.raises(UsageError, match=rf"alerts\.to\[0\].*{cause}") as error:
        send(entry)
    assert "secret-token" not in str(error.value) + caplog.text
