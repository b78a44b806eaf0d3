/** A scripted model on loopback. A word in the prompt picks one of `model-scripts.js`. */

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { APIS } from "./model-apis.js";
import { nextReply } from "./model-scripts.js";

export { COMMAND } from "./model-scripts.js";

/**
 * `prompts` collects each of the user's turns as `{text, pictures}`, and `results` the text of each
 * tool's result, as the agent passed them on. The scripts edit files in `project`.
 */
export async function startModel() {
  const model = { prompts: [], results: [], project: "." };
  const reply = (history) => {
    const news = history.slice(history.findLastIndex((it) => it.isReply) + 1);
    model.results.push(...news.filter((it) => "result" in it).map((it) => it.result));
    if (news.at(-1)?.prompt) model.prompts.push(news.at(-1).prompt);
    return nextReply(history, model.project);
  };

  let serial = 0;
  const server = createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const path = request.url.split("?")[0];
    const api = APIS.find(({ suffix }) => path.endsWith(suffix));
    if (!api || request.method !== "POST") return response.writeHead(404).end("{}");
    // A resumed conversation has the ids of an earlier model in it.
    const answer = api.answer(body, reply, `${Date.now()}_${++serial}`);
    if (Array.isArray(answer)) return stream(answer, response);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

/** Sends server-sent events. An event `{pause}` is a wait of that many milliseconds. */
async function stream(events, response) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) {
    if (response.destroyed) return;
    const name = event.type ? `event: ${event.type}\n` : "";
    if (event.pause) await sleep(event.pause, null, { ref: false });
    else response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
}
