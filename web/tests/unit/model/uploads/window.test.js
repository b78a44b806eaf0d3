import { expect, test } from "vitest";
import { SendWindow } from "../../../../src/model/uploads/window";

/** Uploads for 20 s over a link with an endless queue, and reports on the last 10. */
function simulate({ roundTripMs, bytesPerMs }) {
  const window = new SendWindow(roundTripMs);
  const acknowledgements = [];
  let [now, sent, linkFreeAt, longestQueueMs, measuredBytes] = [0, 0, 0, 0, 0];
  while (now < 20_000) {
    for (let bytes; (bytes = window.room);) {
      window.sent(bytes, now);
      linkFreeAt = Math.max(linkFreeAt, now) + bytes / bytesPerMs(now);
      acknowledgements.push({ seq: (sent += bytes), at: linkFreeAt + roundTripMs });
      if (now < 10_000) continue;
      longestQueueMs = Math.max(longestQueueMs, linkFreeAt - now);
      measuredBytes += bytes;
    }
    const next = acknowledgements.shift();
    window.acknowledged(next.seq, (now = next.at));
  }
  return { longestQueueMs, use: measuredBytes / 10_000 / bytesPerMs(now) };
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
