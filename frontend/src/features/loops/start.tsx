import { Repeat } from "lucide-react";
import { lazy } from "react";
import { Loops } from "../../bridge/loops";
import { registerCommands } from "../../shell/commands";
import { handle, request } from "../../shell/intents";
import { makeRoom } from "../../shell/panels";
import { Boundary, toastError } from "../../ui";
import { edit } from "./editing";
import { t } from "./messages";

const LoopsView = lazy(() => import("./LoopsView"));

function open(): void {
  const content = (
    <Boundary>
      <LoopsView />
    </Boundary>
  );
  makeRoom();
  request("openTab", { id: "loops", title: t("title"), icon: Repeat, content });
}

export function startLoops(): void {
  registerCommands([{ id: "loops.open", title: () => t("openCommand"), run: open }]);
  handle("makeLoop", ({ run }) => {
    open();
    const firstWords = (goal: string) => [...goal.trim().split(/\s+/).slice(0, 5).join(" ")].slice(0, 40).join("");
    Loops.Form("", run).then((form) => edit({ ...form, name: firstWords(form.goal) }), toastError);
  });
}
