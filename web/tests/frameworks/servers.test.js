/** Real frameworks' development servers, unchanged, in a preview. Run with scripts/test-frameworks. */

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, until, useWorld } from "../browser/harness/index.js";
import {
  addressLine,
  expectErrors,
  goTo,
  inPage,
  listedErrors,
  pageShows,
  previewed,
  usePreviews,
} from "../browser/preview/previewing.js";

const { TRANSOM_FRAMEWORKS: INSTALLED, PYTHONPATH } = process.env;
if (!INSTALLED) throw new Error("Run these tests with scripts/test-frameworks.");
const world = useWorld({ env: { NEXT_TELEMETRY_DISABLED: "1", PYTHONPATH } });
const previews = usePreviews(world);

/** Runs a server in a session, and opens it from the session's menu. */
async function preview(script, port) {
  const phone = await previews.phone([], { script: `${script} > server.log 2>&1` });
  const answers = () => fetch(`http://127.0.0.1:${port}/`).catch(() => {});
  await until(answers, "the server", 90_000);
  await phone.press("Session menu");
  await phone.page.getByRole("button", { name: `Preview port ${port}` }).tap();
  return phone;
}

const NEXT_APP = {
  "layout.js": `export const metadata = { title: "Shop" };
    export default function Layout({ children }) { return <html lang="en"><body>{children}</body></html>; }`,
  "page.js": `import Link from "next/link";
    import { cookies } from "next/headers";
    import { redirect } from "next/navigation";
    import Counter from "./counter";
    async function logIn(form) {
      "use server";
      (await cookies()).set("user", form.get("user"), { httpOnly: true });
      redirect("/account");
    }
    export default function Page() {
      return <form action={logIn}>
        <Counter /><input name="user" defaultValue="ada" /><button>Log in</button>
        <Link href="/account">Account</Link>
      </form>;
    }`,
  "account/page.js": `import { cookies } from "next/headers";
    export default async function Page() { return <p>Hello, {(await cookies()).get("user")?.value ?? "stranger"}</p>; }`,
};
const counter = (label) => `"use client";
  import { useEffect, useState } from "react";
  export default function Counter() {
    const [count, setCount] = useState("…");
    useEffect(() => setCount((count) => (count === "…" ? 0 : count)), []);
    return <p onClick={() => setCount(count + 1)}>${label} {count}</p>;
  }`;

test("Next.js hydrates, refreshes in place, navigates, and runs a server action", async () => {
  // Turbopack follows no symlink out of a project, so the project lies beside the packages.
  const root = fs.mkdtempSync(join(INSTALLED, "shop-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true, maxRetries: 5 }));
  const write = (name, text) => fs.writeFileSync(join(root, "app", name), text);
  fs.mkdirSync(join(root, "app/account"), { recursive: true });
  for (const [name, text] of Object.entries(NEXT_APP)) write(name, text);
  write("counter.js", counter("Taps"));
  const port = await freePort();
  const next = `${INSTALLED}/node_modules/.bin/next dev ${root} -H 127.0.0.1 -p ${port}`;
  const phone = await preview(next, port);

  await previewed(phone).getByText("Taps 0").tap();
  await pageShows(phone, "Taps 1");
  write("counter.js", counter("Presses"));
  await pageShows(phone, "Presses 1");

  await previewed(phone).getByText("Account").tap();
  await pageShows(phone, "Hello, stranger");
  await expect.poll(() => addressLine(phone).inputValue()).toBe(`localhost:${port}/account`);
  await phone.press("Previous page");
  await previewed(phone).getByText("Log in").tap();
  await pageShows(phone, "Hello, ada");
  await phone.press("Reload");
  await pageShows(phone, "Hello, ada");
  expect(await listedErrors(phone)).toBe("");

  write("account/page.js", 'export default function Page() { throw new Error("Out of stock"); }');
  await expect.poll(() => listedErrors(phone)).toContain("Out of stock");
  expectErrors(phone, /Out of stock/);
});

test("Django's admin logs in, takes a form with its CSRF check, and logs out", async () => {
  const { home } = world.machine;
  const env = { ...world.machine.env, DJANGO_SUPERUSER_PASSWORD: "made-up" };
  const python = (line) => execFileSync("python3", line.split(" "), { cwd: home, env });
  python("-m django startproject shop .");
  python("manage.py migrate");
  python("manage.py createsuperuser --noinput --username ada --email ada@example.net");
  const port = await freePort();
  const phone = await preview(`python3 manage.py runserver ${port}`, port);
  const page = previewed(phone);
  await pageShows(phone, "The install worked");

  await goTo(phone, "/admin/auth/group/add/");
  await page.getByLabel("Username").fill("ada");
  await page.getByLabel("Password").fill("made-up");
  await page.getByRole("button", { name: "Log in" }).tap();
  await page.getByLabel("Name:", { exact: true }).fill("Küche");
  await page.getByRole("button", { name: "Save", exact: true }).tap();
  await pageShows(phone, "was added successfully");
  await pageShows(phone, "Küche");
  expect(await inPage(phone, () => document.cookie)).toMatch(/^csrftoken=\w+$/);
  expect(await listedErrors(phone)).toBe("");

  await page.getByRole("button", { name: "Log out" }).tap();
  await pageShows(phone, "Logged out");
  await goTo(phone, "/admin/");
  await page.getByLabel("Password").waitFor();
});
