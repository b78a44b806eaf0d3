/**
 * Takes the pictures in docs/images, of the real app on a small project.
 *
 *   node tools/screenshots.js
 *
 * Needs Linux, the built binaries, Chromium, cargo, git, vim, pngquant and the Roboto font.
 */

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { join } from "node:path";
import { DESKTOP, PHONE, launchChromium, openDevice } from "../tests/browser/harness/phone.js";
import { startMachine, startRelay } from "../tests/browser/harness/processes.js";

const IMAGES = join(import.meta.dirname, "../../docs/images");
const HOST_NAME = "desk";

// A daemon goes by its host's name, so the pictures are taken in a namespace with one of its own.
if (hostname() !== HOST_NAME) {
  const script = `hostname ${HOST_NAME} && exec "$@"`;
  const command = ["--map-root-user", "--uts", "sh", "-c", script, "-", ...process.argv];
  process.exit(spawnSync("unshare", command, { stdio: "inherit" }).status);
}

const relay = await startRelay();
const machine = await startMachine(relay);
const browser = await launchChromium(relay);
try {
  await startSessions();
  await onPhone();
  await onDesktop();
} finally {
  await browser.close();
  await machine.dispose();
  await relay.dispose();
}

async function startSessions() {
  cpSync(join(import.meta.dirname, "demo"), machine.home, { recursive: true });
  machine.write("shop/Cargo.toml", '[package]\nname = "shop"\nedition = "2024"\n');
  machine.write("shop/.gitignore", "target\nCargo.lock\n");
  const rustup = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
  const profile = [
    `export PATH='${process.env.PATH}' RUSTUP_HOME='${rustup}'`,
    String.raw`PS1='\[\e[34m\]\w\[\e[m\] $ '`,
  ];
  machine.write(".bash_profile", profile.join("\n"));
  await machine.run("cd shop; git init -q; git add .; wc -l src/*.rs", "count lines");
  await machine.run("cd shop; exec vim -u DEFAULTS -n PLAN.md", "plan");
}

async function onPhone() {
  const options = { ...PHONE, deviceScaleFactor: 2, colorScheme: "dark" };
  const phone = await (await openDevice(browser, relay, options)).pair(machine);
  await phone.press("New session");
  await phone.page.getByLabel("Directory", { exact: true }).fill("~/shop");
  await phone.press(`Start on ${HOST_NAME}`);
  await phone.shows("$");
  await machine.transom("rename", phone.page.url().split("/").at(-1), "checkout");
  await phone.send("git status -s");
  await phone.send("cat PLAN.md");
  await phone.send("git grep -n TODO");
  await phone.send("cargo check -q");
  await phone.shows("could not compile");
  await phone.page.getByRole("textbox", { name: "Message" }).fill("vim src/cart.rs +25");
  const terminal = await picture(phone);
  await phone.tapText("src/cart.rs");
  await phone.sees("impl Cart");
  const file = await picture(phone);
  await phone.page.goBack();
  await phone.press("All sessions");
  await phone.sees("could not compile");
  const list = await picture(phone);
  await phone.close();
  save("hero.png", await sideBySide([list, terminal, file]));
}

async function onDesktop() {
  const options = { ...DESKTOP, viewport: { width: 1800, height: 800 }, colorScheme: "light" };
  const desktop = await (await openDevice(browser, relay, options)).pair(machine);
  await desktop.page.getByRole("link", { name: /^checkout/ }).click();
  await desktop.shows("could not compile");
  await desktop.tapText("src/cart.rs");
  await desktop.sees("impl Cart");
  await desktop.page.waitForTimeout(1000);
  await desktop.send("clear; git status -s; cat PLAN.md; git grep -n TODO; cargo check -q");
  await desktop.page.mouse.move(0, 0);
  save("desktop.png", await picture(desktop));
}

async function picture({ page }) {
  // Underlines, colouring and previews arrive a moment after the text.
  await page.waitForTimeout(4000);
  return page.screenshot();
}

async function sideBySide(pictures) {
  const page = await browser.newPage({ deviceScaleFactor: 1.5 });
  const images = pictures.map(
    (png) => `<img src="data:image/png;base64,${png.toString("base64")}">`,
  );
  await page.setContent(`<style>
    div { display: flex; gap: 28px; width: max-content }
    img { width: 390px; padding: 14px 4px; border: 5px solid #3a3c44; border-radius: 36px; background: #0f1012 }
  </style><div>${images.join("")}</div>`);
  return page.locator("div").screenshot({ omitBackground: true });
}

function save(name, png) {
  mkdirSync(IMAGES, { recursive: true });
  writeFileSync(
    join(IMAGES, name),
    execFileSync("pngquant", ["--nofs", "--strip", "-"], { input: png }),
  );
}
