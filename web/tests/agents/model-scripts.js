/**
 * What the scripted model says and does. A script is a list of replies: the first answers the
 * prompt, and each later one the results of the one before. A reply has any of:
 *
 * - `text` and `thinking`, after `wait` milliseconds, and with `pace` milliseconds for each word
 * - `calls`, each of which is `{shell, escalates}`, `{read}`, `{edit}`, `{ask}`, `{draft}` or `{plan}`
 *
 * Codex needs its Plan mode (Shift+Tab) for ASK, MULTI and PLAN, and Claude Code its own for PLAN.
 * Codex asks before EDIT only if it was started with `--sandbox read-only`.
 */

export const COMMAND = "rm -rf dist && touch built.txt";
export const HUGE_COMMAND = Array.from({ length: 80 }, (_, n) => `touch part-${n + 1}.txt`).join(
  "\n",
);

export const CART = `export function total(items) {
  let sum = 0;
  for (const item of items) sum += item.price;
  return sum;
}
`;

const finding = (number) => `### Finding ${number}

The loop at src/cart.js:3 adds prices as **floating-point** numbers, so order ${number} can be off by a cent once it has enough lines. Nothing in \`src/cart.js\` rounds the result before the invoice is printed.

- Keep prices in cents.
- Round once, at the end.
`;

export const LONG_ANSWER = `## Review of the cart

I read the whole project. The server sends the names as a \`Vec<String>\`.

${[1, 2, 3, 4, 5, 6, 7, 8, 9].map(finding).join("\n")}
| File | Problem | Severity |
|---|---|---|
| src/cart.js | The total is not rounded | high |
| README.md | It does not exist | low |

\`\`\`js
export const total = (items) => items.reduce((cents, item) => cents + Math.round(item.price * 100), 0) / 100;
\`\`\`

That is the end of the review.`;

export const PLAN = `# Round the total

1. Keep **prices in cents** in \`src/cart.js\`.
2. Round once, at the end.
3. Add a test for three items of 0.10.`;

const question = (header, text, labels, multiSelect = false) => ({
  header,
  question: text,
  options: labels.map((label) => ({ label, description: `Use ${label}` })),
  multiSelect,
});
const DATABASE = question("Database", "Which database?", ["Postgres", "SQLite"]);
const PAYMENTS = question(
  "Payments",
  "Which payment methods?",
  ["Card", "PayPal", "Invoice"],
  true,
);

/** Codex runs a command without asking unless it `escalates` out of the sandbox. */
const approved = (shell) => ({ shell, escalates: true });
const CLEAN = { text: "Cleaning.", calls: [approved(COMMAND)] };
const IS_CLEAN = { text: "The build is clean." };
const [ONE, TWO] = ["touch one.txt", "touch two.txt"].map(approved);
const BOTH = { text: "Both are handled." };

const scripts = (cart) => ({
  HELLO: [{ text: "Hello from the model." }],
  LONG: [{ text: LONG_ANSWER }],
  SLOW: [{ text: LONG_ANSWER, pace: 250 }],
  THINK: [{ wait: 45_000, thinking: "Cents would be exact.", text: "I have thought it over." }],
  SHELL: [CLEAN, IS_CLEAN],
  LATER: [{ ...CLEAN, wait: 3000 }, IS_CLEAN],
  TWICE: [{ calls: [ONE] }, { calls: [TWO] }, BOTH],
  PARALLEL: [{ calls: [ONE, TWO] }, BOTH],
  HUGE: [{ calls: [approved(HUGE_COMMAND)] }, { text: "The parts are handled." }],
  EDIT: [
    { calls: [{ read: cart }] },
    {
      text: "Rounding the total.",
      calls: [
        {
          edit: { path: cart, from: "  return sum;", to: "  return Math.round(sum * 100) / 100;" },
        },
      ],
    },
    { text: "The total is rounded at src/cart.js:4." },
  ],
  ASK: [{ calls: [{ ask: [DATABASE] }] }, { text: "I have your answer." }],
  MULTI: [{ calls: [{ ask: [DATABASE, PAYMENTS] }] }, { text: "I have your answers." }],
  PLAN: [
    { calls: [{ draft: PLAN }] },
    { calls: [{ plan: PLAN }] },
    { text: "Starting on the plan." },
  ],
});

/**
 * The reply to a history of `{prompt}`, `{isReply}` and `{result}`. Its latest prompt picks the
 * script by name, or is `RUN` and a command. Any other gets "Noted."
 */
export function nextReply(history, project) {
  const start = history.findLastIndex((it) => it.prompt);
  const text = history[start]?.prompt.text ?? "";
  const named = scripts(`${project}/src/cart.js`);
  const shell = /\bRUN (.+)\s*$/.exec(text)?.[1];
  const script = shell
    ? [{ calls: [{ shell }] }, { text: "The command has ended." }]
    : named[text.match(/\b[A-Z]+\b/g)?.findLast((word) => word in named)];
  const isFirstResult = (it, index, all) => "result" in it && all[index - 1].isReply;
  return script?.[history.slice(start).filter(isFirstResult).length] ?? { text: "Noted." };
}
