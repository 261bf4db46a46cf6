import "./app/early";
import "@fontsource-variable/inter";
import "./ui/tokens.css";
import "./ui/base.css";
import "./ui/controls.css";
import "./ui/overlays.css";
import "./app/app.css";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { start } from "./app/start";
import { Boundary, ErrorState } from "./ui";

const root = createRoot(document.getElementById("root") as HTMLElement);

start().then(
  () =>
    // At once, so that no empty frame is painted first.
    flushSync(() =>
      root.render(
        <Boundary>
          <App />
        </Boundary>,
      ),
    ),
  (error) =>
    root.render(
      <main className="pane">
        <ErrorState error={error} />
      </main>,
    ),
);
