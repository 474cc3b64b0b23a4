from email import message_from_bytes, policy
from socketserver import StreamRequestHandler, TCPServer
from threading import Thread

import pytest
from apprise.plugins.slack import NotifySlack

from goldgate.errors import UsageError
from goldgate.services.alerts import ATTEMPTS, destinations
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


@pytest.mark.parametrize("start", ["slack://", "https://hooks.slack.com/services/"])
def test_slack_gets_its_own_shape(webhook, monkeypatch, start):
    monkeypatch.setattr(NotifySlack, "webhook_url", f"http://127.0.0.1:{webhook.server_port}")
    assert send(f"{start}T0000000/B0000000/secrettoken")
    [message] = webhook.messages
    [attachment] = message["attachments"]
    assert (attachment["title"], attachment["text"]) == ("Flood", "120 items")
    assert message["mrkdwn"] is False


class Postbox(StreamRequestHandler):
    """As much SMTP as one letter takes."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                letter = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.letter = message_from_bytes(letter, policy=policy.default)
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


def test_email_arrives_with_its_text_as_text():
    with TCPServer(("127.0.0.1", 0), Postbox) as server:
        Thread(target=server.handle_request, daemon=True).start()
        address = f"127.0.0.1:{server.server_address[1]}"
        [mail] = destinations([f"mailto://{address}?from=gg@example.com&to=lead@example.com"])
        assert mail.send("Flood (Qualité)", "Q&A is <b>full", is_good_news=False)
    assert (server.letter["To"], server.letter["Subject"]) == (
        "lead@example.com",
        "Flood (Qualité)",
    )
    assert server.letter.get_content_type() == "text/plain"
    assert server.letter.get_content().strip() == "Q&A is <b>full"
