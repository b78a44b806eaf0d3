// Times a preview of a Vite app, beside the same browser behind `ssh -L`. See docs/preview.md.
//
//   TRANSOM_BIN=target/release bench/rig/link --congestion bbr cell -- node bench/preview.mjs [RUNS]
//
// Needs root, Chromium, OpenSSH's client and server, and `npm ci` in web/.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createRequire } from "node:module";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { DESKTOP, ROWS, chromiumOptions } from "../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../web/tests/browser/harness/processes.js";
import { enterServerSide, watchFor, withBrowser } from "./rig/chromium.mjs";
import { connectSsh } from "./rig/ssh.mjs";

const { chromium } = createRequire(new URL("../web/", import.meta.url))("playwright-core");
const RUNS = Number(process.argv[2] ?? 5);
/** The entry imports 9 pages and a shared module, and each page has 21 components: 200 in all. */
const [PAGES, COMPONENTS] = [9, 21];
const SAVES = 4;
const PORT = 5173;
const URL_OF_APP = `http://localhost:${PORT}/`;
const VITE = join(import.meta.dirname, "../web/node_modules/vite/bin/vite.js");
const KEYS = "abcdefghijklmnopqrstuvwxyz";

enterServerSide();
const directory = scratch();
const relay = await startRelay({ host: process.env.LINK_SERVER_ADDR, previews: true });
const machine = await startMachine(relay);
const previewOrigin = `https://${process.env.LINK_SERVER_ADDR}:${relay.previewPort}`;
const onPhone = (use) => withBrowser({ relay, directory }, { ...DESKTOP, baseURL: relay.url }, use);
const samples = {};
const record = (name, value) => (samples[name] ??= []).push(value);
let saves = 0;
try {
  await measure();
  report();
} finally {
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

async function measure() {
  writeApp();
  const server = await machine.run(`cd shop; exec '${process.execPath}' '${VITE}' --port ${PORT}`);
  const id = await machine.run(`echo ${URL_OF_APP}; exec cat`);
  const ssh = connectSsh(join(directory, "ssh"), ["-L", `${PORT}:localhost:${PORT}`]);
  await onPhone(async (device) => {
    await device.pair(machine);
    await device.open(machine, server, "Local:");
    // The app's service worker fills its cache once, after pairing.
    await device.page.evaluate(() => navigator.serviceWorker.ready);
  });
  // Vite has then transformed every module, for all that follow.
  await onDesk(() => {});
  for (let run = 0; run < RUNS; run++) {
    await onDesk((page) => timeSaves("desk", page));
    await onPhone((device) => overSsh(device, ssh));
    await onPhone((device) => inPreview(device, id, "first"));
    await onPhone((device) => inPreview(device, id, "later"));
    await onPhone((device) => typeWhileLoading(device, id));
  }
}

/** TypeScript, so that Vite adds a source map to each module, as it does in real projects. */
function writeApp() {
  const range = (length) => Array.from({ length }, (_, index) => index);
  const importing = (name, paths) =>
    paths.map((path, index) => `import ${name}${index} from "${path}";\n`).join("") +
    `const ${name}s = [${paths.map((_, index) => name + index)}];\n`;
  machine.write("shop/index.html", '<!doctype html><script type="module" src="/main.ts"></script>');
  machine.write(
    "shop/main.ts",
    importing("page", range(PAGES).map((page) => `./page${page}/index.ts`)) +
      `document.body.innerHTML = pages.map((page) => page()).join("");\nconsole.log("loaded", Date.now());`,
  );
  machine.write("shop/html.ts", "export const tag = (it: string, text: string) => `<${it}>${text}</${it}>`;");
  for (const page of range(PAGES)) {
    machine.write(
      `shop/page${page}/index.ts`,
      importing("part", range(COMPONENTS).map((part) => `./part${part}.ts`)) +
        'export default () => parts.map((part) => part(3)).join("");',
    );
    for (const part of range(COMPONENTS)) writeComponent(page, part);
  }
}

function writeComponent(page, part, more = "") {
  const fields = Array.from({ length: 20 }, (_, line) => {
    const name = (((page * 1009 + part * 31 + line) * 2654435761) >>> 0).toString(36);
    return `    tag("li", \`${name}: \${(count * ${line + part}).toFixed(2)}\`),\n`;
  });
  machine.write(
    `shop/page${page}/part${part}.ts`,
    `import { tag } from "../html.ts";\n\nexport default function render(count: number): string {
  return tag("ul", [\n${fields.join("")}  ].join(""));\n}\nimport.meta.hot?.accept();\n${more}`,
  );
}

/** The time that the previewed page logs after `word`. All sides share one clock. */
async function logged(page, word) {
  const predicate = (message) => message.text().startsWith(`${word} `);
  const message = await page.waitForEvent("console", { predicate, timeout: 60_000 });
  return Number(message.text().split(" ")[1]);
}

/** A browser beside Vite, with no link between them. */
async function onDesk(use) {
  const browser = await chromium.launch(chromiumOptions(relay));
  try {
    const page = await browser.newPage();
    await Promise.all([logged(page, "loaded"), page.goto(URL_OF_APP)]);
    await use(page);
  } finally {
    await browser.close();
  }
}

async function overSsh(device, ssh) {
  const load = async () => {
    await device.devtools("Network.clearBrowserCache");
    const start = Date.now();
    const [end] = await Promise.all([logged(device.page, "loaded"), device.page.goto(URL_OF_APP)]);
    return end - start;
  };
  record("load ssh", await load());
  await timeSaves("ssh", device.page);

  const [program, ...args] = ssh;
  const shell = spawn(program, [...args, "-tt", "echo ready; cat"]);
  await once(shell.stdout, "data");
  await typeDuring(load(), "echo ssh", async (key) => {
    const start = performance.now();
    shell.stdin.write(key);
    await once(shell.stdout, "data");
    return performance.now() - start;
  });
  shell.kill();
}

/** With `use` "first", the browser has never had the preview origin's bootstrap. */
async function inPreview(device, id, use) {
  if (use === "first") {
    await device.devtools("Network.clearBrowserCache");
    await device.devtools("Storage.clearDataForOrigin", { origin: previewOrigin, storageTypes: "all" });
  }
  await device.open(machine, id, "localhost");
  // A person takes about this long to find the address.
  await delay(1000);
  const { x, y } = await device.pointAt("localhost");
  const start = Date.now();
  const [end] = await Promise.all([logged(device.page, "loaded"), device.page.mouse.click(x, y)]);
  record(`load ${use}`, end - start);
  if (use === "later") await timeSaves("transom", device.page);
}

async function timeSaves(name, page) {
  for (let save = 0; save < SAVES; save++) {
    await delay(1000);
    const word = `saved${++saves}`;
    const [shown, start] = [logged(page, word), Date.now()];
    writeComponent(0, 0, `console.log("${word}", Date.now());`);
    record(`save ${name}`, (await shown) - start);
  }
}

/** On a desktop the terminal stays beside the preview, so keys can be typed while it loads. */
async function typeWhileLoading(device, id) {
  const { page } = device;
  await device.open(machine, id, "localhost");
  await page.evaluate(() =>
    addEventListener("keydown", (event) => (window.pressed = event.timeStamp), { capture: true }),
  );
  for (let load = 0; load < 3; load++) {
    const loaded = logged(page, "loaded");
    await (load === 0 ? device.tapText("localhost") : device.press("Reload"));
    await page.locator(".xterm.live textarea").focus();
    let line = "";
    await typeDuring(loaded, "echo transom", async (key) => {
      await page.evaluate(watchFor, { rows: ROWS, text: (line += key) });
      await page.keyboard.press(key);
      return page.evaluate(async () => (await window.seen) - window.pressed);
    });
    await page.keyboard.press("Control+u");
    await delay(500);
  }
}

async function typeDuring(loading, name, timeKey) {
  let isLoaded = false;
  const done = loading.finally(() => (isLoaded = true));
  for (let key = 0; !isLoaded && key < KEYS.length; key++) {
    record(name, await timeKey(KEYS[key]));
    await delay(50);
  }
  await done;
}

function report() {
  const sorted = (name) => samples[name].map(Math.round).sort((a, b) => a - b);
  const median = (name) => sorted(name)[samples[name].length >> 1];
  const { rtt_ms: rtt } = JSON.parse(process.env.LINK_SHAPE);
  const row = (name, peer, target) => ({
    "ssh -L": median(peer),
    Transom: median(name),
    worst: sorted(name).at(-1),
    samples: samples[name].length,
    target: Math.round(target),
    met: median(name) <= target,
  });
  console.log(`${process.env.LINK_PROFILE}, round trip ${rtt} ms, ${RUNS} runs; medians in ms`);
  console.log(`${cpus().length} x ${cpus()[0].model}, load average ${loadavg()[0].toFixed(1)}`);
  console.log(`A saved change reaches a browser beside Vite in ${median("save desk")} ms`);
  console.table({
    "First load, the browser's first preview": row("load first", "load ssh", 0.7 * median("load ssh")),
    "First load, any later preview": row("load later", "load ssh", 0.7 * median("load ssh")),
    "A saved change": row("save transom", "save ssh", median("save desk") + 2 * rtt),
    "Key echo during a load": row("echo transom", "echo ssh", 1.5 * rtt),
  });
}
