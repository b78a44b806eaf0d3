/**
 * What the app holds for one paired machine, beyond the connection to it.
 *
 * A `MachineModel` lives from when its pairing is read until the machine is forgotten or paired
 * again, whichever page is shown. Disposing of it ends everything that it owns.
 */

import type { Machine } from "../client/machine";
import { isLost } from "../protocol/errors";
import type { SessionInfo, Size } from "../protocol/messages";
import { reviewStoredDrafts } from "./draft/orphans";
import { NewDevices } from "./new-devices";
import { PushRegistration } from "./push-registration";
import { sessionsWithAnswerText } from "./questions/open-question";
import { Revocations } from "./revocations/revocations";
import { SessionModel } from "./session";
import { startSession } from "./start-session";

/** For this long, starting the same command again counts as a retry of a start that got no answer. */
const SPAWN_RETRY_MS = 300_000;

/** Owns a machine's session models, revocations, warning of new devices and push registration. */
export class MachineModel {
  readonly revocations: Revocations;
  readonly newDevices: NewDevices;
  readonly push: PushRegistration;
  readonly #sessions = new Map<string, SessionModel>();
  /** The `spawn` requests that may or may not have arrived, by directory and command. */
  readonly #unansweredSpawns = new Map<string, { spawnId: string; at: number }>();
  readonly #stopReviewingDrafts: () => void;

  constructor(readonly machine: Machine) {
    // First, so that on a new channel they go ahead of everything else that the model sends.
    this.revocations = new Revocations(machine);
    this.newDevices = new NewDevices(machine);
    this.push = new PushRegistration(machine);
    for (const id of sessionsWithAnswerText(machine.id)) {
      this.session(id).openQuestion.recoverStoredText();
    }
    this.#stopReviewingDrafts = machine.sessions.subscribe((listed) => {
      if (listed) this.#reviewDrafts(listed);
    });
  }

  /** The one model of the session with this id. The daemon need not list the session (yet). */
  session(id: string): SessionModel {
    const session = this.#sessions.get(id) ?? new SessionModel(this.machine, id, this);
    this.#sessions.set(id, session);
    return session;
  }

  /** Starts `cmd`, or else the user's shell. Trying again after a lost answer starts no second one. */
  async spawn(cwd: string, cmd: string | undefined, size?: Size): Promise<SessionModel> {
    const key = JSON.stringify([cwd, cmd]);
    const earlier = this.#unansweredSpawns.get(key);
    const isRetry = earlier && Date.now() - earlier.at < SPAWN_RETRY_MS;
    const spawnId = isRetry ? earlier.spawnId : crypto.randomUUID();
    this.#unansweredSpawns.set(key, { spawnId, at: Date.now() });
    try {
      const id = await startSession(this.machine, { type: "spawn", cwd, cmd, spawnId, ...size });
      this.#unansweredSpawns.delete(key);
      return this.session(id);
    } catch (error) {
      if (!isLost(error)) this.#unansweredSpawns.delete(key);
      throw error;
    }
  }

  /** Stops all work for the machine. What is stored about it stays. */
  dispose(): void {
    this.#stopReviewingDrafts();
    this.revocations.dispose();
    this.newDevices.dispose();
    this.push.dispose();
    for (const session of this.#sessions.values()) session.dispose();
  }

  #reviewDrafts(listed: SessionInfo[]): void {
    const { current, expired } = reviewStoredDrafts(this.machine.id, listed);
    for (const id of current) this.session(id).openDraft();
    for (const id of expired) this.session(id).discardDraft();
  }
}
