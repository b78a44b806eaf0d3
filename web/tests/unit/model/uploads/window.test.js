import { expect, test } from "vitest";
import { SendWindow } from "../../../../src/model/uploads/window";

/** Uploads over a link with an endless queue, and reports on the time from `fromMs` to `toMs`. */
function simulate({ roundTripMs, bytesPerMs, fromMs = 10_000, toMs = 20_000 }) {
  const window = new SendWindow(roundTripMs);
  const acknowledgements = [];
  let [now, sent, linkFreeAt, longestQueueMs, busyMs] = [0, 0, 0, 0, 0];
  while (now < toMs) {
    for (let bytes; (bytes = window.room);) {
      window.sent(bytes, now);
      const leavesAt = Math.max(linkFreeAt, now);
      linkFreeAt = leavesAt + bytes / bytesPerMs(now);
      acknowledgements.push({ seq: (sent += bytes), at: linkFreeAt + roundTripMs });
      busyMs += Math.max(0, Math.min(linkFreeAt, toMs) - Math.max(leavesAt, fromMs));
      if (now >= fromMs) longestQueueMs = Math.max(longestQueueMs, linkFreeAt - now);
    }
    const next = acknowledgements.shift();
    window.acknowledged(next.seq, (now = next.at));
  }
  return { longestQueueMs, use: busyMs / (toMs - fromMs) };
}

test.each([
  ["a good link", 30, () => 1250],
  ["a cellular link", 80, () => 250],
  ["a poor link", 200, () => 62],
  ["a link that slows tenfold", 80, (now) => (now < 5000 ? 2500 : 250)],
])("%s is kept full, with less than a round trip queued", (_, roundTripMs, bytesPerMs) => {
  const { longestQueueMs, use } = simulate({ roundTripMs, bytesPerMs });
  expect(use).toBeGreaterThan(0.95);
  expect(longestQueueMs).toBeLessThan(roundTripMs);
});

test.each([
  ["a fast cellular link", 80, 2500, 0.7],
  ["a good link", 30, 1250, 0.95],
  ["a cellular link", 80, 250, 0.95],
  ["a poor link", 200, 62, 0.95],
])("%s is filled within the first second", (_, roundTripMs, rate, leastUse) => {
  const link = { roundTripMs, bytesPerMs: () => rate, fromMs: 0, toMs: 1000 };
  const { longestQueueMs, use } = simulate(link);
  expect(use).toBeGreaterThan(leastUse);
  expect(longestQueueMs).toBeLessThan(2 * roundTripMs);
});
