import { render } from "preact";
import "./design/tokens.css";

render(<h1>Transom</h1>, document.body);
