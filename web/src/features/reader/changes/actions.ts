/** What the parts of the Changes page can ask of the page. */

import type { Signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ComparedFile, Comparison } from "../../../protocol/messages";
import type { ChangeList } from "./change-list";
import type { FileChange, PictureSide } from "./file-change";
import type { Selection } from "./selection";
import type { StagingVerb } from "./staging";

/** The same object for as long as one comparison is shown. */
export interface ChangesActions {
  list: ChangeList;
  selection: Signal<Selection | undefined>;
  /** The entries that are being staged or unstaged. */
  staging: Signal<ComparedFile[]>;
  /** Stages or unstages, and asks first if that would lose something. */
  changeIndex(verb: StagingVerb, entries: ComparedFile[]): void;
  /** Shows another comparison, or another repository, on this page. */
  choose(comparison: Comparison, root?: string): void;
  showChooser(): void;
  showMenu(file: FileChange): void;
  showPicture(file: FileChange, side: PictureSide): void;
  /** Call before folding a file. If the view is inside it, the view goes to its header. */
  leave(file: FileChange): void;
}

/** Given by `ChangesPage`. */
export const ChangesContext = createContext<ChangesActions | undefined>(undefined);

/** The page's actions. */
export function useChanges(): ChangesActions {
  const actions = useContext(ChangesContext);
  if (!actions) throw new Error("A change was drawn outside its page.");
  return actions;
}
