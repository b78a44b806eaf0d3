/** Lays a changed file out as a section of the page. */

import { type ReadonlySignal, computed } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { TEXT_READ } from "../../../protocol/generated/limits";
import { TextButton } from "../../../ui/viewers/controls";
import type { Block, Gap } from "./blocks";
import type { FileChange } from "./file-change";
import { FileHeader } from "./FileHeader";
import type { Metrics, Part, Section } from "./layout";
import { NestedRepository } from "./NestedRepository";
import { notesOn } from "./notes";
import type { Row } from "./patch";
import { Pictures, isPicture } from "./Pictures";
import { GapRow, Rows, SHOWN_CHARACTERS } from "./Rows";
import { Waiting } from "./Waiting";

/** In pixels, as changes.css makes them. They are only estimates. */
const HEIGHTS = { header: 53, note: 36, button: 44, pictures: 240 };
/** The unchanged lines that a diff is guessed to have. */
const CONTEXT_LINES = 6;

const sections = new WeakMap<FileChange, ReadonlySignal<Section>>();

/** A file's section, which is the same object until the file changes. This reads signals. */
export function sectionOf(file: FileChange): Section {
  const section = sections.get(file) ?? computed(() => build(file));
  sections.set(file, section);
  return section.value;
}

/** A part whose height doesn't depend on the text's size. */
export function fixedPart(key: string, height: number, draw: () => ComponentChildren): Part {
  return { key, estimate: () => height, draw };
}

function build(file: FileChange): Section {
  const { key, whyFolded } = file;
  const head = fixedPart("head", HEIGHTS.header, () => <FileHeader file={file} />);
  if (file.isFolded.value) {
    const text = whyFolded === "large" ? "This is a large change." : "This file is generated.";
    const offer = fixedPart("folded", HEIGHTS.button, () => (
      <Offer text={text} label="Show it" onClick={() => file.setFolded(false)} />
    ));
    return { key, head, parts: whyFolded && !file.isSeen.value ? [offer] : [] };
  }

  const entry = file.entry.value;
  const { nested } = entry;
  if (nested) {
    const height = HEIGHTS.note + (nested.paths.length + 1) * HEIGHTS.button;
    const part = fixedPart("nested", height, () => (
      <NestedRepository file={file} nested={nested} />
    ));
    return { key, head, parts: [part] };
  }
  const hasPictures = isPicture(entry);
  const parts = notesOn(entry, file.hasLines ? file.patch.value : undefined, hasPictures).map(
    (note) => fixedPart(note, HEIGHTS.note, () => <p class="change-note">{note}</p>),
  );
  if (hasPictures)
    parts.push(fixedPart("pictures", HEIGHTS.pictures, () => <Pictures file={file} />));
  if (!file.hasLines) return { key, head, parts };
  return { key, head, parts: parts.concat(partsOfDiff(file)), style: widthsOf(file.blocks.value) };
}

function partsOfDiff(file: FileChange): Part[] {
  const diff = file.diff.value;
  if (!diff) {
    const lines = file.changedLines + CONTEXT_LINES;
    const draw = (): JSX.Element => (
      <div class="change-waiting" style={{ "--lines": lines }}>
        <Waiting />
      </div>
    );
    return [{ key: `waiting ${lines}`, estimate: ({ lineHeight }) => lines * lineHeight, draw }];
  }
  if ("text" in diff) return file.blocks.value.map((block) => partOf(file, block));
  const retry = (): void => file.retry();
  const draw = (): JSX.Element => {
    if ("error" in diff) return <Offer text={diff.error} label="Try again" onClick={retry} />;
    if (!file.isWantedWhole)
      return <Offer text="This is a large change." label="Show it" onClick={retry} />;
    return (
      <p class="change-note">Its diff is over {TEXT_READ >> 20} MiB, which is too long to show.</p>
    );
  };
  return [fixedPart("missing", HEIGHTS.button, draw)];
}

function partOf(file: FileChange, block: Block | Gap): Part {
  const { key } = block;
  if (!("rows" in block))
    return fixedPart(key, HEIGHTS.button, () => <GapRow file={file} gap={block} />);
  const estimate = ({ lineHeight, columns }: Metrics): number =>
    lineHeight *
    block.rows.reduce((sum, row) => sum + Math.max(1, Math.ceil(widthOf(row) / columns)), 0);
  return { key, estimate, draw: () => <Rows file={file} block={block} /> };
}

/** The widths of the gutter and the text, which must not depend on which rows are drawn. */
function widthsOf(blocks: (Block | Gap)[]): Section["style"] {
  let [line, width] = [0, 0];
  for (const row of blocks.flatMap((block) => ("rows" in block ? block.rows : []))) {
    line = Math.max(line, row.line ?? 0);
    width = Math.max(width, widthOf(row));
  }
  return { "--digits": Math.max(2, String(line).length), "--columns": width };
}

const widthOf = ({ text }: Row): number => Math.min(text.length, SHOWN_CHARACTERS);

function Offer(props: { text: string; label: string; onClick: () => void }): JSX.Element {
  return (
    <div class="change-offer">
      <p class="grow">{props.text}</p>
      <TextButton onClick={props.onClick}>{props.label}</TextButton>
    </div>
  );
}
