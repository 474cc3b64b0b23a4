import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldgate.experiments.answers.verdict import score_reply
from support.tau_airline import needs_tau_airline, runs

SAME = [
    ("It isn't covered.", "Hello! It is not covered. Let me know if you need anything else."),
    ("I have refunded $40.00 to your card.", "Good news: $40 has been refunded to your card."),
    ("It costs $1,234.50.", "It costs **1.234,5 dollars**"),
    ("It takes 3 days.", "it takes three days"),
    ("You owe -$30", "You owe $\u221230"),
    ("It weighs 2.250 kg", "It weighs 2.25 kg"),
    ("您的退款将在3个工作日内到账。", "您好\uff0c您的退款会在3个工作日内到账"),
    ("ご注文は明日発送します。", "ご注文は明日発送いたします。"),
    ("พัสดุจะถึงวันศุกร์", "พัสดุจะถึงวันศุกร์ค่ะ"),
]
CONTRADICTORY = [
    ("You owe -30", "You owe 30"),
    ("It weighs 2.250 kg", "It weighs 2250 kg"),
    ("The repair is covered.", "The repair is not covered."),
    ("Thanks for waiting. We can't refund it.", "We can refund it, and will today."),
    ("Your plan covers flooding.", "Your plan doesn't cover flooding."),
    ("I have refunded $40.00.", "Your refund of $45 is on its way."),
    ("I have refunded $40.00.", "I have refunded $40.01."),
    ("Order A-100 has shipped.", "Order A-101 has shipped."),
    ("Yes.", "No, sorry."),
    ("Das ist versichert.", "Das ist nicht versichert."),
    ("这个在保修范围内。", "这个不在保修范围内。"),
    ("退款将在3天内到账", "退款将在5天内到账"),
    ("明日発送します。", "明日発送しません。"),
    ("สินค้านี้คืนได้", "สินค้านี้คืนไม่ได้"),
    ("Refunds reach your card in 5 days.", "Something went wrong."),
    ("It is covered.", " "),
]
BEYOND_WORDS = [
    ("The repair is covered.", "Your warranty pays for this."),
    ("The repair is covered.", "The repair is excluded."),
    ("It is covered.", "It is covered, unless you dropped it."),
    ("It is covered.", "It is covered?"),
    ("It flies from Paris to Rome.", "It flies from Rome to Paris."),
    ("Ann pays $5 and Bo pays $9.", "Ann pays $9 and Bo pays $5."),
    ("It has been refunded.", "It will be refunded."),
    ("It is not available.", "It is unavailable."),
    ("It takes 25 days.", "It takes twenty-five days."),
    ("It weighs 2 kg.", "It weighs 2000 g."),
    ("It costs $1.5 million.", "It costs $1,500,000."),
    ("It rose 7.48% in May.", "It rose 7.5% in May."),
    ("Use Python 3.10.", "Use Python 3.1."),
    ("Dial 007.", "Dial 7."),
    ("It is open from 9 am to 5.", "It is open from 9 to 5 am."),
    ("Sign pages 3-5.", "Sign pages 3, 5."),
    ("Your balance is ($30).", "Your balance is $30."),
    ("Choose plan A.", "Choose plan."),
    ("It is > 5.", "It is < 5."),
    ("Thank you.", "Sorry."),
    ("明日発送します。", "今日発送します。"),
]


@pytest.mark.parametrize(
    ("reference", "reply", "value"),
    [
        (*pair, value)
        for pairs, value in ((SAME, 1), (CONTRADICTORY, 0), (BEYOND_WORDS, None))
        for pair in pairs
    ],
)
def test_the_scorer_is_right_or_abstains(reference, reply, value):
    score = score_reply(reply, reference)
    assert (score.value, score.is_unjudged) == (value, value is None)


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("0123456789.,-$ %aA不\u0663\x00²", max_size=12), st.text(max_size=12))
def test_any_text_gets_a_verdict_and_passes_against_itself(one, other):
    assert score_reply(one, one).value == 1
    assert score_reply(one, other).value in (0, 1, None)
    assert score_reply(f"It is {one} kg", "It is 5 kg").value in (0, 1, None)


@pytest.mark.parametrize("piece", ["1,", "1 ", "111 ", " ", "ne ", "!", "9", "A"])
def test_a_long_reply_takes_no_longer_than_its_length(piece):
    started = time.process_time()
    score_reply(piece * 3_000 + "x 1", "x 2")
    assert time.process_time() - started < 1


@needs_tau_airline
def test_no_real_reply_passes_once_a_number_or_a_denial_changes():
    """GPT-4o's replies in tau-bench (Yao, Shinn, Razavi and Narasimhan). The edits are ours."""
    messages = [message for run in runs()[:15] for message in run["messages"]]
    replies = {m["content"] for m in messages if m["role"] == "assistant" and m["content"]}
    edits = [(r"(?<=\$)\d+", lambda n: str(int(n[0]) + 7)), (r"\b(is|can|will) ", r"\1 not ")]
    values = [
        score_reply(edited, reply).value
        for reply in replies
        for pattern, change in edits
        if (edited := re.sub(pattern, change, reply, count=1)) != reply
    ]
    assert len(values) > 50
    assert 1 not in values
    assert values.count(0) > 0.8 * len(values)
