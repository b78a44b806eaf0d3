/** The edits that this tab holds. One outlasts its page while it is saving or could not be stored. */

import { untracked } from "@preact/signals";
import type { Machine } from "../../../client/machine";
import { until } from "../../../platform/until";
import { FileEdit } from "./file-edit";
import { remoteFile } from "./remote-file";
import { editKey } from "./stored-edit";

const open = new Map<string, { edit: FileEdit; pages: number }>();

/** The edit of a file, for a page that calls `release` when it closes. */
export function openEdit(machine: Machine, path: string): { edit: FileEdit; release(): void } {
  // A machine that has been paired again has another connection.
  const name = machine.pairing.deviceId + path;
  const create = (): FileEdit => new FileEdit(remoteFile(machine, path), editKey(machine.id, path));
  const held = open.get(name) ?? { edit: untracked(create), pages: 0 };
  const { edit } = held;
  open.set(name, held);
  held.pages++;
  const release = async (): Promise<void> => {
    edit.keeper.sync();
    await until(() => !edit.isSaving.value && !edit.keeper.failed.value);
    if (--held.pages > 0) return;
    open.delete(name);
    edit.keeper.sync();
    edit.dispose();
  };
  return { edit, release: () => void release() };
}
