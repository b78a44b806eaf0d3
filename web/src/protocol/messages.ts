/** The control messages of sessions and devices. Tests check these types against the vectors. */

export const WIRE_VERSION = 1;

/** Any control message. Features with messages of their own declare them where they are used. */
export interface Message {
  type: string;
}

export interface Size {
  cols: number;
  rows: number;
}

export interface Exit {
  code: number;
  signal?: number;
  reason: "exited" | "closed" | "runtime_limit" | "shutdown" | "lost";
}

export interface Session extends Size {
  id: string;
  name: string;
  title: string;
  state: "running" | "exited";
  pid: number;
  cmd: string[];
  foreground: string;
  cwd: string;
  pinned: boolean;
  createdAt: number;
  lastActive: number;
  exit?: Exit;
  activity: "working" | "waiting" | "idle";
  notice?: string;
  offer?: { path: string; serial: number };
  muted?: boolean;
}

export interface Device {
  id: string;
  label: string;
  pairedAt: number;
  pairedBy?: string;
  expiresAt?: number;
  connected: boolean;
}

/** What became of a `send`. */
export type Outcome =
  "delivered" | "key" | "blocked" | "changed" | "stale" | "unconfirmed" | "discarded";

type Target = { id: string } | { ref: number };

export type ClientMessage =
  | { type: "hello"; version: number; caps: string[] }
  | { type: "ack"; bytes: number }
  | { type: "ping" }
  | { type: "list" }
  | ({
      type: "spawn";
      cwd?: string;
      cmd?: string | string[];
      name?: string;
      maxRuntime?: number;
      spawnId?: string;
    } & Partial<Size>)
  | ({ type: "restart"; id: string } & Partial<Size>)
  | ({
      type: "attach";
      id: string;
      lastSeq?: number;
      history?: number;
      refill?: boolean;
    } & Partial<Size>)
  | { type: "detach"; ref: number }
  | ({ type: "resize"; ref: number } & Size)
  | ({ type: "signal"; sig: string } & Target)
  | ({ type: "close" } & Target)
  | { type: "update"; id: string; name?: string; pinned?: boolean }
  | { type: "mute"; id: string; muted: boolean }
  | { type: "peek"; id: string; rows?: number }
  | { type: "submit"; id: string; submitId: string; text: string; enter?: boolean }
  | {
      type: "send";
      id: string;
      submitId: string;
      parts: string[];
      seen?: number;
      waited?: number;
      leftAt?: number;
    }
  | { type: "clock" }
  | { type: "discardInput"; id: string }
  | { type: "pair" }
  | { type: "listDevices" }
  | { type: "renameDevice"; id: string; label: string }
  | { type: "revoke"; id: string; cascade?: boolean };

export type DaemonMessage =
  | {
      type: "welcome";
      version: number;
      caps: string[];
      release: string;
      machineName: string;
      home: string;
      deviceId?: string;
    }
  | { type: "ok" }
  | { type: "error"; code: string; msg: string }
  | { type: "pong" }
  | { type: "clock"; now: number }
  | { type: "sessions"; sessions: Session[] }
  | ({
      type: "attached";
      ref: number;
      id: string;
      seq: number;
      head: number;
      snapshot: boolean;
      credit: number;
    } & Size)
  | ({ type: "snapshotBegin"; ref: number; omitted: number } & Size)
  | { type: "snapshotEnd"; ref: number; seq: number }
  | ({ type: "size"; ref: number } & Size)
  | { type: "inputAck"; ref: number; seq: number; credit: number }
  | { type: "inputDiscarded"; ref: number }
  | ({ type: "exit"; ref: number } & Exit)
  | { type: "preview"; id: string; lines: string[] }
  | { type: "submitted"; submitId: string }
  | { type: "sent"; submitId: string; outcome: Outcome }
  | { type: "pairingLink"; url: string; expiresAt: number }
  | { type: "devices"; devices: Device[] }
  | { type: "paired"; device: Device; yours?: boolean };

export type Request<Type> = Extract<ClientMessage, { type: Type }>;
export type Answer<Type> = Extract<DaemonMessage, { type: Type }>;
