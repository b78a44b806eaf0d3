/** The rows of a session's menu that open its web servers. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { printable } from "../../../model/paths/names";
import { Icon } from "../../../ui/Icon";
import { useTask } from "../../../ui/viewers/hooks";
import type { Reader } from "../reader";

/** Draws nothing while no port is known. Put it first: a sheet grows upwards, so no other row moves. */
export function PortRows({ reader, onOpen }: { reader: Reader; onOpen: () => void }): JSX.Element {
  const { machine, id } = reader.session;
  const canList = machine.online && reader.supports("forward");
  const { value: ports = [] } = useTask(
    async () => (canList ? (await machine.request({ type: "listPorts", id })).ports : []),
    [canList],
  );
  const [showsAll, setShowsAll] = useState(false);
  const [own, others] = [true, false].map((wanted) =>
    ports.filter((it) => it.inSession === wanted),
  );
  const open = (port: number): void => {
    onOpen();
    reader.open({ kind: "preview", url: `http://localhost:${port}/` });
  };
  return (
    <>
      {[...(own ?? []), ...((showsAll && others) || [])].map(({ port, program }) => (
        <button key={port} class="row" onClick={() => open(port)}>
          <Icon name="globe" /> Preview port {port}{" "}
          <span class="grow clip muted">{printable(program)}</span>
        </button>
      ))}
      {!showsAll && !!others?.length && (
        <button class="row" onClick={() => setShowsAll(true)}>
          <Icon name="globe" /> Other ports on this machine
        </button>
      )}
    </>
  );
}
