/**
 * Anthropic's, OpenAI's and Gemini's APIs, as far as the agents use them. Each turns a request into
 * a history for `reply`, and that reply into JSON or a list of events, with the agent's own tools.
 */

const TITLE = { text: '{"title":"Build"}' };
const REASON = "Clean the build";

const promptOf = (blocks, isPicture) => ({
  prompt: {
    text: blocks.map((block) => block.text ?? "").join("\n"),
    pictures: blocks.filter(isPicture).length,
  },
});

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map((it) => it.text ?? "").join("\n");

/** A reply's pause before it starts. */
const waiting = ({ wait }) => (wait ? [{ pause: wait }] : []);

/** The events of a reply's text, with its pauses between the words. */
const deltas = ({ text, pace }, event) =>
  pace ? text.split(/(?<= )/).flatMap((word) => [event(word), { pause: pace }]) : [event(text)];

function anthropicHistory({ role, content }) {
  if (role !== "user") return role === "assistant" ? [{ isReply: true }] : [];
  const blocks = typeof content === "string" ? [{ text: content }] : content;
  const results = blocks.filter((it) => it.type === "tool_result");
  const isReminder = (it) => /^\s*<system-reminder>.*<\/system-reminder>\s*$/s.test(it.text ?? "");
  const said = blocks.filter((it) => !results.includes(it) && !isReminder(it));
  // Text beside a result, such as an approved plan, belongs to it, unless the turn was stopped.
  if (results.length && !textOf(said).includes("[Request interrupted")) {
    return results.map((it) => ({ result: `${textOf(it.content)}\n${textOf(said)}`.trim() }));
  }
  return [
    ...results.map((it) => ({ result: textOf(it.content) })),
    ...(said.length ? [promptOf(said, (it) => it.type === "image")] : []),
  ];
}

function claudeTool({ shell, read, edit, ask, draft }, body) {
  if (shell) return ["Bash", { command: shell, description: REASON }];
  if (read) return ["Read", { file_path: read }];
  if (edit) return ["Edit", { file_path: edit.path, old_string: edit.from, new_string: edit.to }];
  if (ask) return ["AskUserQuestion", { questions: ask }];
  if (!draft) return ["ExitPlanMode", {}];
  // In plan mode, Claude Code names the one file that the model may write.
  const planFile = JSON.stringify(body.messages)
    .match(/\/[^\s"`\\]+\/plans\/[\w-]+\.md/g)
    ?.at(-1);
  return ["Write", { file_path: planFile, content: draft }];
}

function opencodeTool({ shell, read, edit }) {
  if (edit) return ["edit", { filePath: edit.path, oldString: edit.from, newString: edit.to }];
  return read ? ["read", { filePath: read }] : ["bash", { command: shell, description: REASON }];
}

function anthropic(body, reply, serial) {
  const step = body.tools?.length ? reply(body.messages.flatMap(anthropicHistory)) : TITLE;
  const { text, thinking, calls = [] } = step;
  const usage = { input_tokens: 100, output_tokens: 10 };
  const message = {
    id: `msg_${serial}`,
    type: "message",
    role: "assistant",
    model: body.model,
    usage,
  };
  if (!body.stream)
    return { ...message, content: [{ type: "text", text: text ?? "" }], stop_reason: "end_turn" };

  const toolOf = body.tools?.some((tool) => tool.name === "bash") ? opencodeTool : claudeTool;
  const blocks = [
    thinking && [
      { type: "thinking", thinking: "", signature: "made-up" },
      [{ type: "thinking_delta", thinking }],
    ],
    text && [{ type: "text", text: "" }, deltas(step, (text) => ({ type: "text_delta", text }))],
    ...calls.map((call, index) => {
      const [name, input] = toolOf(call, body);
      return [
        { type: "tool_use", id: `toolu_${serial}_${index}`, name, input: {} },
        [{ type: "input_json_delta", partial_json: JSON.stringify(input) }],
      ];
    }),
  ];
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null } },
    ...waiting(step),
    ...blocks
      .filter(Boolean)
      .flatMap(([content_block, parts], index) => [
        { type: "content_block_start", index, content_block },
        ...parts.map((delta) =>
          delta.pause ? delta : { type: "content_block_delta", index, delta },
        ),
        { type: "content_block_stop", index },
      ]),
    {
      type: "message_delta",
      delta: { stop_reason: calls.length ? "tool_use" : "end_turn" },
      usage,
    },
    { type: "message_stop" },
  ];
}

function openaiHistory({ type = "", role, content, output }) {
  if (type.endsWith("_output")) return [{ result: textOf(output) }];
  if (role === "assistant" || type.endsWith("_call")) return [{ isReply: true }];
  // Codex speaks in the user's name too, in tags.
  const isSaid = role === "user" && !/^<\w+>/.test(content[0]?.text ?? "");
  return isSaid ? [promptOf(content, (it) => it.type === "input_image")] : [];
}

/** With `hasScripts`, as for most of its real models, Codex takes commands and patches only in a script. */
function codexCall({ shell, escalates, read, edit, ask }, hasScripts) {
  const direct = (name, input) => ({
    type: "function_call",
    name,
    arguments: JSON.stringify(input),
  });
  const scripted = (name, input) => ({
    type: "custom_tool_call",
    name: "exec",
    input: `text(await tools.${name}(${JSON.stringify(input)}));`,
  });
  if (ask) {
    const questions = ask.map(({ header, question, options }) => ({
      id: header.toLowerCase(),
      header,
      question,
      options,
    }));
    return direct("request_user_input", { questions });
  }
  if (edit) {
    const patch = `*** Begin Patch\n*** Update File: ${edit.path}\n@@\n-${edit.from}\n+${edit.to}\n*** End Patch`;
    if (hasScripts) return scripted("apply_patch", patch);
    return direct("exec_command", { cmd: `apply_patch <<'EOF'\n${patch}\nEOF` });
  }
  const escalation = {
    sandbox_permissions: "require_escalated",
    justification: "May I clean the build?",
  };
  return (hasScripts ? scripted : direct)("exec_command", {
    cmd: shell ?? `cat ${read}`,
    ...(escalates && escalation),
  });
}

function openai(body, reply, serial) {
  let step = body.text?.format ? TITLE : reply(body.input.flatMap(openaiHistory));
  const plan = step.calls?.[0].draft;
  if (plan) step = { text: `<proposed_plan>\n${plan}\n</proposed_plan>` };
  const { text, thinking, calls = [] } = step;
  const hasScripts = body.input.some((it) => it.type === "additional_tools");
  const done = (item) => ({ type: "response.output_item.done", item });
  const message = { type: "message", role: "assistant", id: `msg_${serial}`, content: [] };
  const summary = [{ type: "summary_text", text: thinking }];
  const id = `resp_${serial}`;
  const usage = { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
  return [
    { type: "response.created", response: { id } },
    ...waiting(step),
    ...(thinking ? [done({ type: "reasoning", id: `rs_${serial}`, summary })] : []),
    ...(text
      ? [
          { type: "response.output_item.added", item: message },
          ...deltas(step, (delta) => ({
            type: "response.output_text.delta",
            item_id: message.id,
            delta,
          })),
          done({ ...message, content: [{ type: "output_text", text }] }),
        ]
      : []),
    ...calls.map((call, index) =>
      done({ ...codexCall(call, hasScripts), call_id: `call_${serial}_${index}` }),
    ),
    { type: "response.completed", response: { id, usage } },
  ];
}

function geminiHistory({ role, parts }) {
  if (role !== "user") return [{ isReply: true }];
  const results = parts.filter((it) => it.functionResponse);
  if (!results.length) return [promptOf(parts, (it) => it.inlineData)];
  return results.map((it) => ({ result: JSON.stringify(it.functionResponse.response) }));
}

function geminiCall({ shell, read, edit }) {
  if (read) return { name: "read_file", args: { file_path: read } };
  if (!edit) return { name: "run_shell_command", args: { command: shell } };
  const args = { file_path: edit.path, old_string: edit.from, new_string: edit.to };
  return { name: "replace", args: { ...args, instruction: "Round the total" } };
}

const geminiAnswer = (parts, finishReason) => ({
  candidates: [{ content: { role: "model", parts }, finishReason }],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
});

function gemini(body, reply) {
  const step = reply(body.contents.flatMap(geminiHistory));
  const calls = step.calls?.map((call) => ({ functionCall: geminiCall(call) }));
  return [
    ...waiting(step),
    ...(step.text ? deltas(step, (text) => geminiAnswer([{ text }])) : []),
    geminiAnswer(calls ?? [{ text: "" }], "STOP"),
  ];
}

export const APIS = [
  { suffix: "/count_tokens", answer: () => ({ input_tokens: 100 }) },
  { suffix: "/messages", answer: anthropic },
  { suffix: "/responses", answer: openai },
  { suffix: ":streamGenerateContent", answer: gemini },
  {
    suffix: ":generateContent",
    answer: () => geminiAnswer([{ text: '{"next_speaker":"user"}' }], "STOP"),
  },
];
