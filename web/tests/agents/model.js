/**
 * A scripted model on loopback that speaks Anthropic's, OpenAI's and Gemini's streaming APIs.
 * A prompt with the word SHELL gets a request to run `COMMAND`, and in Codex one with ASK gets a
 * question. Any other gets "Noted."
 */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const COMMAND = "rm -rf dist && touch built.txt";
const QUESTION = {
  id: "database",
  header: "Database",
  question: "Which database?",
  options: ["Postgres", "SQLite"].map((label) => ({ label, description: `Use ${label}` })),
};
const TITLE = { text: '{"title":"Build"}' };

/** `prompts` collects each of the user's turns as `{text, pictures}`, as the agent passed it on. */
export async function startModel() {
  const prompts = [];
  /** `turn` is what the conversation ends with: the user's words, or else a tool's result. */
  const reply = (turn) => {
    if (!turn) return { text: "The build is clean." };
    prompts.push(turn);
    return turn.text.includes("SHELL") ? { text: "Cleaning.", shell: COMMAND } : { text: "Noted." };
  };

  let serial = 0;
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const path = request.url.split("?")[0];
    const api = APIS.find(({ suffix }) => path.endsWith(suffix));
    if (!api || request.method !== "POST") return response.writeHead(404).end("{}");
    const answer = api.answer(body, reply, ++serial);
    if (!Array.isArray(answer)) {
      response.writeHead(200, { "content-type": "application/json" });
      return response.end(JSON.stringify(answer));
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of answer) {
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    prompts,
    close: () => server.close().closeAllConnections(),
  };
}

const turnOf = (blocks, isPicture) => ({
  text: blocks.map((block) => block.text ?? "").join("\n"),
  pictures: blocks.filter(isPicture).length,
});

function anthropic(body, reply, serial) {
  const { content } = body.messages.findLast(({ role }) => role === "user");
  const blocks = typeof content === "string" ? [{ text: content }] : content;
  const turn = blocks.at(-1).type !== "tool_result" && turnOf(blocks, (it) => it.type === "image");
  const { text, shell } = body.tools?.length ? reply(turn) : TITLE;
  const usage = { input_tokens: 100, output_tokens: 10 };
  const message = {
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model: body.model,
    usage,
  };
  if (!body.stream)
    return { ...message, content: [{ type: "text", text }], stop_reason: "end_turn" };

  const block = (index, content_block, delta) => [
    { type: "content_block_start", index, content_block },
    { type: "content_block_delta", index, delta },
    { type: "content_block_stop", index },
  ];
  const name = body.tools?.find((tool) => /^bash$/i.test(tool.name))?.name;
  const call = { type: "tool_use", id: `toolu_${serial}`, name, input: {} };
  const partial_json = JSON.stringify({ command: shell, description: "Clean the build" });
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...block(0, { type: "text", text: "" }, { type: "text_delta", text }),
    ...(shell ? block(1, call, { type: "input_json_delta", partial_json }) : []),
    { type: "message_delta", delta: { stop_reason: shell ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai(body, reply, serial) {
  const last = body.input.findLast(({ role, type }) => role === "user" || /_output$/.test(type));
  const turn = last.role === "user" && turnOf(last.content, (it) => it.type === "input_image");
  const { text, shell } = body.text?.format ? TITLE : reply(turn);
  const item = { type: "message", role: "assistant", id: `msg_${serial}`, content: [] };
  const call = {
    type: "function_call",
    call_id: `call_${serial}`,
    name: "exec_command",
    arguments: JSON.stringify({
      cmd: shell,
      sandbox_permissions: "require_escalated",
      justification: "May I clean the build?",
    }),
  };
  const asks = turn && !body.text?.format && turn.text.includes("ASK");
  const question = {
    name: "request_user_input",
    arguments: JSON.stringify({ questions: [QUESTION] }),
  };
  const id = `resp_${serial}`;
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.added", item },
    { type: "response.output_text.delta", item_id: item.id, delta: text },
    {
      type: "response.output_item.done",
      item: { ...item, content: [{ type: "output_text", text }] },
    },
    ...(shell ? [{ type: "response.output_item.done", item: call }] : []),
    ...(asks ? [{ type: "response.output_item.done", item: { ...call, ...question } }] : []),
    { type: "response.completed", response: { id, usage } },
  ];
}

const geminiAnswer = (parts) => ({
  candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
});

function gemini(body, reply) {
  const { parts } = body.contents.findLast(({ role }) => role === "user");
  const { text, shell } = reply(
    !parts.at(-1).functionResponse && turnOf(parts, (it) => it.inlineData),
  );
  const call = { functionCall: { name: "run_shell_command", args: { command: shell } } };
  return [geminiAnswer([{ text }, ...(shell ? [call] : [])])];
}

const APIS = [
  { suffix: "/count_tokens", answer: () => ({ input_tokens: 100 }) },
  { suffix: "/messages", answer: anthropic },
  { suffix: "/responses", answer: openai },
  { suffix: ":streamGenerateContent", answer: gemini },
  { suffix: ":generateContent", answer: () => geminiAnswer([{ text: '{"next_speaker":"user"}' }]) },
];
