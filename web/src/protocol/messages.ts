/** The control messages, generated from the Rust crate in spec/, and ways to pick one by its type. */

import type { ANSWERS } from "./generated/answers";
import type { Attached, ClientMessage, DaemonMessage, Ref } from "./generated/wire";

export type * from "./generated/wire";

/** The client's message of this type, such as `ClientMessageOf<"attach">`. */
export type ClientMessageOf<Type extends ClientMessage["type"]> = Extract<
  ClientMessage,
  { type: Type }
>;

/** The daemon's message of this type, such as `DaemonMessageOf<"welcome">`. */
export type DaemonMessageOf<Type extends DaemonMessage["type"]> = Extract<
  DaemonMessage,
  { type: Type }
>;

/** The types of the client's messages that have an answer. */
export type RequestType = keyof typeof ANSWERS;

/** A request, written so that the compiler infers `Type` from a message's `type` field. */
export type RequestOf<Type extends RequestType> = ClientMessage & { type: Type };

/** What the daemon answers to a request of this type, when it doesn't answer with an error. */
export type AnswerTo<Type extends RequestType> = DaemonMessageOf<(typeof ANSWERS)[Type]>;

/** A daemon's message about one stream: an attachment, a read or an upload. */
export type StreamMessage = Extract<DaemonMessage, { ref: Ref }>;

/** A terminal's size in character cells. */
export type Size = Pick<Attached, "cols" | "rows">;
