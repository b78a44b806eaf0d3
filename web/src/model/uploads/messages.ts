/** The messages of an upload. */

export const UPLOAD_CHUNK = 0x03;

export type UploadRequest =
  { type: "upload"; name: string; size: number } | { type: "cancel"; ref: number };

export interface Uploading {
  type: "uploading";
  ref: number;
  credit: number;
}

export type UploadEvent =
  | { type: "uploadAck"; ref: number; seq: number; credit: number }
  | { type: "uploaded"; ref: number; path: string }
  | { type: "uploadFailed"; ref: number; code: string; msg: string };
