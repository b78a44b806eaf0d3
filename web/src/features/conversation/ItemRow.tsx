/** One item of a conversation: a prompt, an answer, a note, or something that is folded away. */

import type { ComponentChildren, JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { CallResult, Item } from "../../model/conversation/transcript";
import type { Content } from "../../protocol/messages";
import { Icon } from "../../ui/Icon";
import { copyText } from "../../ui/toast";
import { ContentView } from "../../ui/viewers/content/ContentView";
import { reveal } from "../../ui/viewers/content/invisible";
import { contentsOf, titleOf } from "./contents";
import { type Paths, usePathLinks } from "./path-links";

interface Props {
  item: Item;
  result: CallResult | undefined;
  paths: Paths;
  /** The session's directory. */
  cwd: string;
  unfolded: boolean;
  onToggle: () => void;
}

/** Always draws exactly one element. */
export function ItemRow(props: Props): JSX.Element {
  const { item, result, paths } = props;
  switch (item.type) {
    case "prompt":
      return (
        <div class="conversation-prompt">
          <span class="visually-hidden">You: </span>
          <Linked content={item.content} paths={paths} />
        </div>
      );
    case "answer":
      return (
        <div class="conversation-answer">
          <Linked content={item.content} paths={paths} />
          <button aria-label="Copy answer" onClick={() => copyText(item.content.text)}>
            <Icon name="copy" size={16} /> Copy
          </button>
        </div>
      );
    case "note":
      return (
        <p class="conversation-note" data-searched>
          {item.text}
        </p>
      );
    case "thinking":
      return (
        <Fold {...props} label="Thinking" name="Thinking">
          <Linked content={item.content} paths={paths} />
        </Fold>
      );
    case "call": {
      const [title, contents] = [titleOf(item, props.cwd), contentsOf(item, result)];
      return (
        <Fold
          {...props}
          label={`${item.tool} ${title}`}
          name={<span data-searched>{item.tool}</span>}
          title={<Title key={title} text={title} paths={paths} revision={result} />}
        >
          {contents.map((content) => (
            <Linked key={content} content={content} paths={paths} />
          ))}
          {!result && <p class="small">No result so far.</p>}
          {result && contents.length === 0 && <p class="small">No output.</p>}
        </Fold>
      );
    }
  }
}

interface FoldProps extends Props {
  label: string;
  name: ComponentChildren;
  title?: ComponentChildren;
  children: ComponentChildren;
}

/** A tap anywhere on the heading toggles it, except on a path, which can't lie within a button. */
function Fold(props: FoldProps): JSX.Element {
  const { unfolded, result } = props;
  const toggle = ({ target }: MouseEvent): void => {
    if (!(target as Element).closest("a")) props.onToggle();
  };
  return (
    <div class={`conversation-fold ${unfolded ? "unfolded" : ""}`}>
      <div class="conversation-fold-heading" onClick={toggle}>
        <button aria-label={props.label} aria-expanded={unfolded}>
          <Icon name={unfolded ? "chevronDown" : "forward"} size={16} />
          {props.name}
        </button>
        {props.title}
        {result?.failed && <span class="conversation-failed">Failed</span>}
      </div>
      {unfolded && <div class="conversation-fold-body">{props.children}</div>}
    </div>
  );
}

function Title(props: { text: string; paths: Paths; revision: unknown }): JSX.Element {
  const root = useRef<HTMLSpanElement>(null);
  usePathLinks(root, props.paths, props.revision);
  return useMemo(
    () => (
      <span ref={root} class="conversation-fold-title" data-searched>
        {reveal(props.text)}
      </span>
    ),
    [],
  );
}

/** It is drawn once, since the links split its text nodes. Other content needs another `key`. */
function Linked({ content, paths }: { content: Content; paths: Paths }): JSX.Element {
  const root = useRef<HTMLDivElement>(null);
  usePathLinks(root, paths);
  return useMemo(
    () => (
      <div ref={root} data-searched>
        <ContentView content={content} onOpenPath={(target) => paths.open(target)} />
      </div>
    ),
    [],
  );
}
