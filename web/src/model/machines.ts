/** The root of the model: one `MachineModel` for each machine that this browser is paired with. */

import { type ReadonlySignal, signal } from "@preact/signals";
import { machines } from "../client/machines";
import { MachineModel } from "./machine";

const models = signal<MachineModel[] | undefined>(undefined);

/** In the order of the list. Undefined until the stored pairings have been read. */
export const machineModels: ReadonlySignal<MachineModel[] | undefined> = models;

/** From now on, makes a model for each machine that is paired, and disposes of it when it is gone. */
export function startModel(): void {
  machines.subscribe((paired) => {
    const before = models.peek() ?? [];
    for (const model of before) if (!paired?.includes(model.machine)) model.dispose();
    models.value = paired?.map(
      (machine) => before.find((model) => model.machine === machine) ?? new MachineModel(machine),
    );
  });
}
