/** Which files can be staged or unstaged, what that would lose, and the requests that do it. */

import type { Machine } from "../../../client/machine";
import type { ComparedFile } from "../../../protocol/messages";

/** The names of the two requests. */
export type StagingVerb = "stage" | "unstage";

/** Keeps a request with long paths within the size of a message. */
const PATHS_PER_REQUEST = 1000;

/** What can be done with an entry. Git would stage an untracked repository as a broken submodule. */
export function verbFor({ area, nested, status }: ComparedFile): StagingVerb | undefined {
  if (area === "staged") return "unstage";
  if (!area || (area === "untracked" && nested)) return undefined;
  // Staging a submodule records only its commit, and none of the changed files inside it.
  return nested && !nested.moved && status === "modified" ? undefined : "stage";
}

/** The entries for "Stage all" or "Unstage all". A conflict or a submodule is staged only by name. */
export function allFor(verb: StagingVerb, entries: ComparedFile[]): ComparedFile[] {
  return entries
    .filter((entry) => verbFor(entry) === verb && entry.status !== "conflicted")
    .filter(({ nested }) => verb === "unstage" || !nested);
}

/** The paths among `chosen` whose staged content is neither in HEAD nor in the working tree. */
export function onlyInIndex(chosen: ComparedFile[], all: ComparedFile[]): string[] {
  const paths = new Set(pathsOf(chosen));
  const changedSince = new Set(pathsOf(all.filter(({ area }) => area === "unstaged")));
  return all
    .filter(({ area, nested }) => area === "staged" && !nested)
    .filter(({ status, oldBlob, newBlob }) => status !== "deleted" && newBlob !== oldBlob)
    .map(({ path }) => path)
    .filter((path) => paths.has(path) && changedSince.has(path));
}

/**
 * The paths among `chosen` that were staged with other content than was listed, as when an agent
 * is still at work. `before` and `after` are the lists. Only some versions outlast staging.
 */
export function stagedOtherwise(
  chosen: ComparedFile[],
  before: ComparedFile[],
  after: ComparedFile[],
): string[] {
  const isStaged = ({ area }: ComparedFile): boolean => area === "staged";
  const isComparable = ({ from, filter, symlink, nested, opaque }: ComparedFile): boolean =>
    !from && !filter && !symlink && !nested && (!opaque || opaque === "binary");
  const stagedEarlier = new Set(pathsOf(before.filter(isStaged)));
  const staged = after.filter(isStaged).filter(isComparable);
  const versions = new Map(staged.map(({ path, version }) => [path, version]));
  return chosen
    .filter((entry) => isComparable(entry) && !stagedEarlier.has(entry.path))
    .filter(({ path, version }) => (versions.get(path) ?? version) !== version)
    .map(({ path }) => path);
}

/** Stages or unstages. Offline it fails at once, since it must not happen minutes later. */
export async function changeIndex(
  machine: Machine,
  root: string,
  type: StagingVerb,
  entries: ComparedFile[],
): Promise<void> {
  const all = pathsOf(entries);
  for (let at = 0; at < all.length; at += PATHS_PER_REQUEST) {
    const request = { type, root, paths: all.slice(at, at + PATHS_PER_REQUEST) };
    // A filter may take minutes, which is longer than the machine's own requests wait.
    const channel = machine.connection.channel.peek();
    await (channel ? channel.request(request) : machine.request(request));
  }
}

function pathsOf(entries: ComparedFile[]): string[] {
  return [...new Set(entries.flatMap(({ path, from }) => (from ? [from, path] : [path])))];
}
