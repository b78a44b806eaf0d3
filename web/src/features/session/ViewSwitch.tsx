/** The switch between a session's terminal and its agent's conversation. */

import type { JSX } from "preact";
import type { SessionView, ViewChoice } from "../../model/conversation/view-choice";
import { Icon, type IconName } from "../../ui/Icon";

const VIEWS: [SessionView, IconName, string][] = [
  ["terminal", "terminal", "Terminal"],
  ["conversation", "chat", "Conversation"],
];

/** Where the header is narrow, it has icons only. */
export function ViewSwitch({ choice }: { choice: ViewChoice }): JSX.Element {
  return (
    <div class="view-switch" role="group" aria-label="View">
      {VIEWS.map(([view, icon, label]) => (
        <button
          key={view}
          aria-label={label}
          title={label}
          aria-pressed={choice.view.value === view}
          onClick={() => choice.choose(view)}
        >
          <Icon name={icon} size={20} />
          <span>{label}</span>
        </button>
      ))}
    </div>
  );
}
