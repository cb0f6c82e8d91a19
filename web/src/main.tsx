import { render } from "preact";
import { followTheme } from "./look/theme";
import { App } from "./shell/app";
import "./styles/base.css";
import "./styles/widgets.css";
import "./styles/shell.css";
import "./styles/torrents.css";
import "./styles/community.css";

followTheme();
render(<App />, document.body);
