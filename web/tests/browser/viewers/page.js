/** A page with nothing of the app but its base styles, on which a test mounts one viewer. */

import "../../../src/ui/tokens.css";
import "../../../src/ui/base.css";
import { h, render } from "preact";
import * as viewers from "../../../src/ui/viewers";

window.mount = (name, props) =>
  render(h("div", { class: "card" }, h(viewers[name], { inline: true, ...props })), document.body);
