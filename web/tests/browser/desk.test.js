/** What visits leave in a terminal at the desk that is xterm.js, as in VS Code. */

import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startDesk } from "./harness/desk.js";
import { startMachine, until } from "./harness/processes.js";

const PRINTER = "stty -echo; echo ready; while read a b; do seq -f 'line %060g' $a $b; done";
const line = (number) => `line ${String(number).padStart(60, "0")}`;
const numbers = (count) => Array.from({ length: count }, (_, index) => index + 1);

let machine;
beforeAll(async () => {
  machine = await startMachine();
  machine.write("printer", PRINTER);
});
afterAll(() => machine.dispose());

test.each([2, 50])("each line is there once, below %i that were there before", async (earlier) => {
  const script = `seq ${earlier}; transom run -- sh printer`;
  const desk = startDesk(machine, script, { cols: 100, rows: 20 });
  const phone = machine.wire();
  onTestFinished(async () => {
    for (const part of [desk, phone]) part.close();
    await machine.killSessions();
  });
  await desk.shows("ready");
  const [{ id }] = await machine.json("ls");
  const hasWidth = (cols) => until(async () => (await machine.json("ls"))[0].cols === cols);
  let last = 0;
  const print = async (count, type = desk.type) => {
    type(`${last + 1} ${(last += count)}\r`);
    await desk.shows(line(last));
  };
  const check = async () => {
    await print(1);
    const expected = [...numbers(earlier).map(String), "ready", ...numbers(last).map(line)];
    expect(desk.lines()).toEqual(expected);
  };

  await print(earlier);
  for (const [cols, rows, printed] of [
    [100, 20, 0],
    [50, 20, 0],
    [120, 30, 5],
    [100, 12, 300],
  ]) {
    desk.resize(cols, rows);
    await hasWidth(cols);
    await check();
    const { ref } = await phone.ask({ type: "attach", id, cols: 45, rows: 26 });
    if (printed) await print(printed, (keys) => phone.send({ frame: 1, ref, data: btoa(keys) }));
    await phone.ask({ type: "detach", ref });
    await hasWidth(cols);
    await check();
  }
});
