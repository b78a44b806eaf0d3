// OpenSSH across a `link`, as the peer of a benchmark in Chromium.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";

/**
 * Starts the rig's sshd, with its files in `home`, and connects to it from the phone's side with
 * `flags`. Gives a command that shares that open connection, as the app's requests share theirs.
 */
export function connectSsh(home, flags) {
  const script = `import json, pathlib, sys
from rig.peers import Ssh, inside
peer = Ssh(pathlib.Path(sys.argv[1]))
print(json.dumps(inside("PHONE") + peer.ssh + [peer.address]))`;
  mkdirSync(home);
  const cwd = join(import.meta.dirname, "..");
  const [program, ...args] = JSON.parse(execFileSync("python3", ["-Bc", script, home], { cwd }));
  args.push("-S", join(home, "control"));
  execFileSync(program, [...args, ...flags, "-MNf"], { stdio: "ignore" });
  return [program, ...args];
}
