import fc from "fast-check";
import { expect, test } from "vitest";
import { Predictor } from "../../../src/ui/terminal/prediction/predictor";

/** A line editor at the far end of a link, on a virtual clock. */
class Remote {
  now = 0;
  line = { row: 0, before: "$ ", under: " " };
  predictor = new Predictor(this.line);
  /** What a typed character prints. */
  echo = (key) => key;
  onEnter = () => "$ ";
  #inFlight = [];

  constructor(roundTrip) {
    this.roundTrip = roundTrip;
  }

  /** The cursor's line as the user sees it. */
  get seen() {
    const { erased = "", typed = "" } = this.predictor.guess ?? {};
    return this.line.before.slice(0, this.line.before.length - erased.length) + typed;
  }

  type(keys, gap = 0) {
    for (const key of keys) {
      this.predictor.type(key, this.now);
      this.#inFlight.push({ key, at: this.now + this.roundTrip });
      this.wait(gap);
    }
    return this;
  }

  wait(ms) {
    const end = this.now + ms;
    while (this.#inFlight[0]?.at <= end) {
      const { key, at } = this.#inFlight.shift();
      this.now = at;
      const { row, before } = this.line;
      if (key === "\r") this.print({ row: row + 1, before: this.onEnter() });
      else if (key === "\x7f") this.print({ before: before.replace(/(?<=..).$/u, "") });
      else this.print({ before: before + this.echo(key) });
    }
    this.now = end;
    this.predictor.expire(end);
    return this;
  }

  print(change) {
    this.line = { ...this.line, ...change };
    this.predictor.observe(this.line, this.now);
  }
}

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });
const roundTrips = fc.integer({ min: 61, max: 900 });
const strokes = (keys) =>
  fc.array(fc.tuple(fc.constantFrom(...keys), fc.nat(400)), { maxLength: 30, size: "max" });

test("the first key of a line waits for its echo, and the rest show at once", () => {
  const remote = new Remote(200).type("l");
  expect(remote.seen).toBe("$ ");
  expect(remote.wait(200).type("s -a").predictor.guess).toEqual({ erased: "", typed: "s -a" });
  expect(remote.wait(200).predictor.guess).toBeUndefined();
});

test("nothing is guessed on a quick link", () => {
  expect(new Remote(30).type("echo", 50).type("x").predictor.guess).toBeUndefined();
});

test("Enter leaves the typed text showing, and hides what follows", () => {
  expect(new Remote(200).type("l", 200).type("s\rpwd").seen).toBe("$ ls");
});

test("Backspace erases what was typed, and never the prompt", () => {
  expect(new Remote(200).type("ab", 200).type("c\x7f\x7f\x7f\x7f\x7f").seen).toBe("$ ");
});

test("a guess that is never echoed, or is contradicted, is withdrawn", () => {
  const [silent, shouting] = [new Remote(200).type("a", 200), new Remote(200).type("a", 200)];
  silent.echo = () => "";
  shouting.echo = (key) => key.toUpperCase();
  expect(silent.type("b").seen).toBe("$ ab");
  expect(silent.wait(1000).type("c").seen).toBe("$ a");
  expect(shouting.type("bc", 100).seen).toBe("$ aB");
});

test("moving over the character that was typed proves no echo", () => {
  const remote = new Remote(200);
  remote.print({ under: "l" });
  expect(remote.type("l", 200).type("l").predictor.guess).toBeUndefined();
});

test("guessing resumes without a pause in typing after Enter", () => {
  expect(new Remote(300).type("ls\rgit status --short", 80).seen).toBe("$ git status --short");
});

test("in a line editor, the user sees exactly what was typed", () => {
  check(roundTrips, strokes("ab 漢😀\x7f"), (roundTrip, keys) => {
    const remote = new Remote(roundTrip).type("q", roundTrip);
    const typed = ["q"];
    for (const [key, gap] of keys) {
      if (key !== "\x7f") typed.push(key);
      else if (typed.length > 1) typed.pop();
      else continue;
      expect(remote.type([key], gap).seen).toBe(`$ ${typed.join("")}`);
    }
  });
});

test("no key of a password is shown, whatever came before and however early it is typed", () => {
  const masks = fc.constantFrom("", "*", "•");
  check(
    roundTrips,
    strokes("ab*"),
    strokes("ab*•\x7f"),
    masks,
    (roundTrip, command, secret, mask) => {
      const remote = new Remote(roundTrip);
      remote.onEnter = () => ((remote.echo = () => mask), "Password: ");
      for (const [key, gap] of command) remote.type(key, gap);
      remote.type("\r");
      const typed = `$ ${command.map(([key]) => key).join("")}`;
      for (const [key, gap] of secret) {
        remote.type(key, gap);
        if (remote.line.row > 0) expect(remote.predictor.guess).toBeUndefined();
        else expect(remote.seen).toBe(typed.slice(0, remote.seen.length));
      }
    },
  );
});

test("whatever is typed and printed, no guess outlasts its deadline", () => {
  const output = fc.record({ row: fc.nat(1), before: fc.string({ maxLength: 3 }) });
  const events = fc.array(
    fc.tuple(fc.oneof(fc.string({ unit: "binary-ascii" }), output), fc.nat(300)),
  );
  check(roundTrips, events, (roundTrip, all) => {
    const remote = new Remote(roundTrip);
    for (const [event, gap] of all) {
      if (typeof event === "string") remote.type(event);
      else remote.print(event);
      remote.wait(gap);
    }
    const { guess, deadline } = remote.wait(60_000).predictor;
    expect([guess, deadline]).toEqual([undefined, undefined]);
  });
});
