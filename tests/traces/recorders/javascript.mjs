// The JavaScript tracers, on canned models. Run it from a folder whose node_modules has them.
import * as ai from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { awaitAllCallbacks } from "@langchain/core/callbacks/promises";
import { Command, MemorySaver, interrupt } from "@langchain/langgraph";
import { AIMessage, HumanMessage, createAgent, tool } from "langchain";
import { RunTree } from "langsmith";
import { wrapAISDK } from "langsmith/experimental/vercel";
import { traceable } from "langsmith/traceable";
import { z } from "zod";

const REPLY = "I have refunded it.";
const schema = z.object({ order: z.string() });

const search = traceable(
  async (query, limit) => [{ pageContent: "Refunds take five days.", metadata: { source: "refunds.md" } }],
  { name: "search", run_type: "retriever" },
);
const verify = traceable(async (order) => true, { name: "verify", run_type: "tool" });
const refund = traceable(async (order, amount) => "Refunded.", { name: "refund", run_type: "tool" });
await traceable(
  async (question, customer) => {
    await search(question, 1), await verify("A"), await refund("A", 30);
    return REPLY;
  },
  { name: "js_traceable_positional" },
)("Refund A", { tier: "gold" });

function vercel(name) {
  const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
  const calls = ["verify", "refund"].map((toolName) => (
    { type: "tool-call", toolCallId: `call_${toolName}`, toolName, input: '{"order": "A"}' }
  ));
  const ending = (call) => ({ usage, finishReason: { unified: call ? "tool-calls" : "stop" } });
  const text = ["start", "delta", "end"].map((part) => ({ type: `text-${part}`, id: "1", delta: REPLY }));
  const model = new MockLanguageModelV3({
    doGenerate: async () => {
      const call = calls.shift();
      return { content: [call ?? { type: "text", text: REPLY }], warnings: [], ...ending(call) };
    },
    doStream: async () => {
      const call = calls.shift();
      const chunks = [...(call ? [call] : text), { type: "finish", ...ending(call) }];
      return { stream: ai.simulateReadableStream({ chunks }) };
    },
  });
  const messages = [
    { role: "user", content: "Hello" },
    { role: "assistant", content: "How can I help?" },
    { role: "user", content: "Refund A" },
  ];
  const tools = {
    verify: ai.tool({ inputSchema: schema, execute: async () => { throw new Error("No such order"); } }),
    refund: ai.tool({ inputSchema: schema, execute: async () => "Refunded." }),
  };
  return [wrapAISDK(ai, { name }), { model, messages, tools, stopWhen: ai.stepCountIs(5) }];
}
const [whole, asked] = vercel("vercel_messages_tool_throws");
await whole.generateText(asked);
const [streaming, streamed] = vercel("vercel_stream_tool_throws");
await (await streaming.streamText(streamed)).consumeStream();

class Scripted extends BaseChatModel {
  steps = ["verify", "refund"];
  _llmType() { return "scripted"; }
  bindTools() { return this; }
  async _generate() {
    const name = this.steps.shift();
    const tool_calls = name ? [{ name, args: { order: "A" }, id: `call_${name}` }] : [];
    return { generations: [{ text: "", message: new AIMessage({ content: name ? "" : REPLY, tool_calls }) }] };
  }
}
const agent = (verifying, refunding, checkpointer) => createAgent({
  model: new Scripted({}),
  tools: [tool(verifying, { name: "verify", schema }), tool(refunding, { name: "refund", schema })],
  checkpointer,
});
const ask = () => ({ messages: [new HumanMessage("Refund A")] });
await agent(() => { throw new Error("No such order"); }, () => "Refunded.")
  .invoke(ask(), { runName: "langgraph_js_tool_throws" });
const pausing = agent(() => ({ verified: true }), () => interrupt("Approve?") && "Refunded.", new MemorySaver());
const configurable = { thread_id: "js" };
await pausing.invoke(ask(), { runName: "langgraph_js_1_paused", configurable });
await pausing.invoke(new Command({ resume: "yes" }), { runName: "langgraph_js_2_resumed", configurable });

await awaitAllCallbacks();
await RunTree.getSharedClient().awaitPendingTraceBatches();
