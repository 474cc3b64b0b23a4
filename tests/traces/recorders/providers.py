"""The providers' own SDKs, `traceable` and the OpenAI Agents SDK, on canned replies."""

import json
import os
from contextlib import suppress

import agents
import anthropic
import httpx2
import openai
from langsmith import traceable
from langsmith.integrations.openai_agents_sdk import OpenAIAgentsTracingProcessor
from langsmith.wrappers import wrap_anthropic, wrap_openai

ASK, REPLY, ORDER = "Refund A", "I have refunded it.", {"order": "A"}
agents.set_trace_processors([OpenAIAgentsTracingProcessor()])  # In place of OpenAI's exporter.


def canned(sdk, replies, http=httpx2.Client):
    replies = iter(replies)
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, json=next(replies)))
    url = os.environ["LANGSMITH_ENDPOINT"]
    return sdk(api_key="any", base_url=url, http_client=http(transport=transport))


def claude(name=None):
    use = {"type": "tool_use", "id": f"toolu_{name}", "name": name, "input": ORDER}
    content = [{"type": "text", "text": "One moment." if name else REPLY}] + [use] * bool(name)
    usage = {"input_tokens": 1, "output_tokens": 1}
    return {"id": "msg", "type": "message", "role": "assistant", "content": content, "usage": usage}


def chat(name=None):
    function = {"name": name, "arguments": json.dumps(ORDER)}
    calls = [{"id": f"call_{name}", "type": "function", "function": function}]
    message = {"role": "assistant"} | ({"tool_calls": calls} if name else {"content": REPLY})
    return {"id": "chat", "choices": [{"index": 0, "message": message}]}


def response(name=None, arguments=ORDER):
    call = {"type": "function_call", "call_id": f"call_{name}", "name": name}
    text = {"type": "output_text", "text": REPLY, "annotations": []}
    said = {"type": "message", "role": "assistant", "status": "completed", "content": [text]}
    item = call | {"arguments": json.dumps(arguments)} if name else said
    return {"id": f"resp_{name}", "object": "response", "output": [item | {"id": f"item_{name}"}]}


def script(shape):
    return [shape("verify"), shape("refund"), shape()]


def result_of(name):
    return '{"error": "No such order"}' if name == "verify" else "Refunded."


@traceable
def anthropic_untraced_tools(question):
    client = wrap_anthropic(canned(anthropic.Anthropic, script(claude)))
    messages = [{"role": "user", "content": question}]
    while True:
        *_, last = content = client.messages.create(
            model="m", max_tokens=9, system="Be brief.", messages=messages
        ).content
        if last.type == "text":
            return last.text
        failed = last.name == "verify"
        result = {"type": "tool_result", "tool_use_id": last.id, "is_error": failed}
        result["content"] = "No such order" if failed else "Refunded."
        messages += [
            {"role": "assistant", "content": content},
            {"role": "user", "content": [result]},
        ]


@traceable
def openai_chat_untraced_tools(question):
    client = wrap_openai(canned(openai.OpenAI, script(chat)))
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    while True:
        said = client.chat.completions.create(model="m", messages=messages).choices[0].message
        if not said.tool_calls:
            return said.content
        [call] = said.tool_calls
        content = result_of(call.function.name)
        messages += [said, {"role": "tool", "tool_call_id": call.id, "content": content}]


@traceable
def openai_responses(question, is_stored):
    client = wrap_openai(canned(openai.OpenAI, script(response)))
    request = {"input": [{"role": "user", "content": question}]}
    while True:
        said = client.responses.create(model="m", instructions="Be brief.", **request)
        [call] = said.output
        if call.type == "message":
            return said.output_text
        result = {"type": "function_call_output", "call_id": call.call_id}
        result["output"] = result_of(call.name)
        if is_stored:
            request = {"previous_response_id": said.id, "input": [result]}
        else:
            request = {"input": [*request["input"], call, result]}


@traceable(run_type="retriever")
def search(query):
    pages = {"refunds.md": "Refunds take five days.", "fees.md": "Refunds are free."}
    return [
        {"page_content": text, "type": "Document", "metadata": {"source": source}}
        for source, text in pages.items()
    ]


@traceable(run_type="retriever")
def search_texts(query):
    return ["Cards are refunded first."]


@traceable
def traceable_retriever(question):
    search(question), search_texts(question)
    return "Five days."


def run_agents(name, trips):
    @agents.input_guardrail(run_in_parallel=False)
    def on_topic(context, agent, asked):
        return agents.GuardrailFunctionOutput(None, tripwire_triggered=trips)

    @agents.function_tool
    def verify(order: str) -> str:
        raise ValueError("No such order")

    @agents.function_tool
    def refund(order: str) -> str:
        return "Refunded."

    replies = [response("transfer_to_billing", {}), *script(response)]
    model = agents.OpenAIResponsesModel(
        "m", canned(openai.AsyncOpenAI, replies, httpx2.AsyncClient)
    )
    billing = agents.Agent("billing", model=model, tools=[verify, refund])
    triage = agents.Agent("triage", model=model, handoffs=[billing], input_guardrails=[on_topic])
    with suppress(agents.InputGuardrailTripwireTriggered):
        agents.Runner.run_sync(triage, ASK, run_config=agents.RunConfig(workflow_name=name))


anthropic_untraced_tools(ASK)
openai_chat_untraced_tools(ASK)
openai_responses(ASK, False, langsmith_extra={"name": "openai_responses_untraced_tools"})
openai_responses(ASK, True, langsmith_extra={"name": "openai_responses_previous_id"})
traceable_retriever("How long do refunds take?")
run_agents("agents_handoff_tool_raises", trips=False)
run_agents("agents_guardrail_tripped", trips=True)
