/** The messages of `spec/files.md`. */

/** Something on disk that a path may mean. */
export interface Match {
  path: string;
  kind: "file" | "dir" | "other";
}

type EntryKind = Match["kind"];
export type Area = "staged" | "unstaged" | "untracked";

export interface ReadRequest {
  type: "read";
  id?: string;
  path: string;
  offset?: number;
  length?: number;
  follow?: boolean;
  raw?: boolean;
  ifNoneMatch?: string;
  ifRange?: string;
}

export interface DiffRequest {
  type: "diff";
  id?: string;
  path: string;
  area: Area;
}

export type FileRequest =
  | ReadRequest
  | DiffRequest
  | { type: "cancel"; ref: number }
  | { type: "stat"; id?: string; paths: string[] }
  | { type: "locate"; id?: string; paths: string[]; search?: boolean }
  | { type: "browse"; id?: string; path: string; after?: string }
  | { type: "find"; id?: string; query: string }
  | { type: "changes"; id?: string };

export interface FileHead {
  type: "file";
  ref: number;
  path: string;
  size: number;
  mime: string;
  kind: "text" | "image" | "binary";
  truncated: boolean;
  etag: string;
  mtime: number;
  offset: number;
  unchanged?: boolean;
}

export interface Eof {
  type: "eof";
  ref: number;
  bytes: number;
  truncated?: boolean;
  error?: string;
}

export interface Reset {
  type: "reset";
  ref: number;
}

export interface Stats {
  type: "stats";
  entries: { path: string; exists: boolean; kind?: EntryKind; size?: number; mtime?: number }[];
}

export interface Located {
  type: "located";
  entries: { path: string; matches: Match[] }[];
  tried: string[];
  complete: boolean;
}

export interface Entry {
  name: string;
  kind: EntryKind;
  size: number;
  mtime: number;
}

export interface Listing {
  type: "listing";
  path: string;
  entries: Entry[];
  total: number;
  next?: string;
}

export interface Found {
  type: "found";
  root: string;
  paths: string[];
  complete: boolean;
}

export interface ChangedFile {
  path: string;
  area: Area;
  status: "added" | "modified" | "deleted" | "renamed" | "conflicted";
  from?: string;
}

export interface Changed {
  type: "changed";
  root: string;
  branch: string;
  files: ChangedFile[];
  truncated: boolean;
}

export type FileAnswer = FileHead | Eof | Reset | Stats | Located | Listing | Found | Changed;
