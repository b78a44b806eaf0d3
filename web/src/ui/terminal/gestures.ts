/** Tells taps, drags, flings, long presses, swipes and pinches apart. Needs no DOM. */

/** A place in the window, in CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

/** Called for each gesture. `hold` is a long press, and `holdMove` a drag that follows one. */
export interface GestureHandlers {
  tap(at: Point): void;
  /** A finger, or its momentum, moved the content by this much. */
  drag(by: Point, at: Point): void;
  swipe(direction: "left" | "right"): void;
  hold(at: Point): void;
  holdMove(at: Point): void;
  pinch(scale: number, centre: Point): void;
  pinchEnd(scale: number): void;
}

/** A finger that moves fewer pixels than this is still tapping. */
const SLOP = 10;
const HOLD_MS = 450;
const SWIPE = 70;
/** Speeds are in pixels a millisecond. */
const FLING = { least: 0.25, stop: 0.03, decayMs: 325, sampleMs: 100 };

type Mode = "pressed" | "vertical" | "horizontal" | "held" | "pinching" | "done";

/** Is given the pointer events of all fingers, and calls a handler for what they amount to. */
export class Gestures {
  readonly #fingers = new Map<number, Point>();
  #mode: Mode = "done";
  #start: Point = { x: 0, y: 0 };
  #trail: { y: number; time: number }[] = [];
  #pinch = { span: 1, scale: 1 };
  #holdTimer?: ReturnType<typeof setTimeout>;
  #frame?: number;
  #caughtFling = false;

  constructor(private readonly on: GestureHandlers) {}

  /** A finger has touched. `finger` is the event's `pointerId`, and `time` its `timeStamp`. */
  down(finger: number, at: Point, time: number): void {
    this.#caughtFling = this.#frame !== undefined;
    this.stop();
    this.#fingers.set(finger, at);
    if (this.#fingers.size === 1) {
      this.#mode = "pressed";
      this.#start = at;
      this.#trail = [{ y: at.y, time }];
      this.#holdTimer = setTimeout(() => {
        this.#mode = "held";
        this.on.hold(at);
      }, HOLD_MS);
    } else if (this.#fingers.size === 2) {
      this.#mode = "pinching";
      this.#pinch = { span: this.#span(), scale: 1 };
    }
  }

  /** A finger has moved. One that is not down is ignored. */
  move(finger: number, at: Point, time: number): void {
    const last = this.#fingers.get(finger);
    if (!last) return;
    const [dx, dy] = [at.x - this.#start.x, at.y - this.#start.y];
    if (this.#mode === "pressed") {
      if (Math.hypot(dx, dy) < SLOP) return;
      clearTimeout(this.#holdTimer);
      this.#mode = Math.abs(dx) > 1.5 * Math.abs(dy) ? "horizontal" : "vertical";
    }
    this.#fingers.set(finger, at);
    if (this.#mode === "vertical") {
      this.#trail = this.#trail.filter((step) => time - step.time < FLING.sampleMs);
      this.#trail.push({ y: at.y, time });
      this.on.drag({ x: 0, y: at.y - last.y }, at);
    } else if (this.#mode === "horizontal") {
      this.on.drag({ x: at.x - last.x, y: 0 }, at);
    } else if (this.#mode === "held") {
      this.on.holdMove(at);
    } else if (this.#mode === "pinching") {
      this.#pinch.scale = this.#span() / this.#pinch.span;
      this.on.pinch(this.#pinch.scale, this.#start);
    }
  }

  /** A finger has lifted, which may complete a tap, a swipe or a fling. */
  up(finger: number, time: number): void {
    const [at, mode] = [this.#fingers.get(finger), this.#mode];
    if (!at) return;
    this.cancel(finger);
    const dx = at.x - this.#start.x;
    if (mode === "pressed" && !this.#caughtFling) this.on.tap(at);
    if (mode === "horizontal" && Math.abs(dx) > SWIPE) this.on.swipe(dx < 0 ? "left" : "right");
    if (mode === "vertical") this.#fling(at, time);
  }

  /** Forgets a finger, as when the browser takes its touch over. */
  cancel(finger: number): void {
    if (!this.#fingers.delete(finger)) return;
    clearTimeout(this.#holdTimer);
    if (this.#mode === "pinching") this.on.pinchEnd(this.#pinch.scale);
    this.#mode = "done";
  }

  /** Ends momentum. */
  stop(): void {
    clearTimeout(this.#holdTimer);
    if (this.#frame !== undefined) cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
  }

  #span(): number {
    const [a, b] = this.#fingers.values();
    return a && b ? Math.max(1, Math.hypot(a.x - b.x, a.y - b.y)) : 1;
  }

  #fling(at: Point, time: number): void {
    const from = this.#trail.find((step) => time - step.time < FLING.sampleMs);
    let speed = from && time > from.time ? (at.y - from.y) / (time - from.time) : 0;
    if (Math.abs(speed) < FLING.least) return;
    let before: number | undefined;
    const step = (now: number): void => {
      const kept = Math.exp(-(now - (before ?? now)) / FLING.decayMs);
      const distance = speed * FLING.decayMs * (1 - kept);
      before = now;
      speed *= kept;
      this.#frame = Math.abs(speed) > FLING.stop ? requestAnimationFrame(step) : undefined;
      this.on.drag({ x: 0, y: distance }, at);
    };
    this.#frame = requestAnimationFrame(step);
  }
}
