import { Hand, Layers } from "lucide-react";
import { lazy } from "react";
import { useShallow } from "zustand/react/shallow";
import { registerCommands, runCommand } from "../../shell/commands";
import { firstDraw } from "../../shell/firstDraw";
import { request } from "../../shell/intents";
import { makeRoom } from "../../shell/panels";
import { addStatusItem } from "../../shell/statusItems";
import { useTray } from "../../shell/tray";
import { Boundary } from "../../ui";
import { type ChatParts, countOf, followBoard, useBoard } from "./board";
import { t } from "./messages";

const RunsView = lazy(() => import("./RunsView"));

function RunsStatus() {
  const [needs, working, ready] = useBoard(
    useShallow(
      ({ cards }) => [countOf(cards, "needsYou"), countOf(cards, "working"), countOf(cards, "ready")] as const,
    ),
  );
  const [tone, text] =
    (needs > 0 && ["warning", t("statusNeeds", { n: needs })]) ||
    (ready > 0 && ["success", t("statusReady", { n: ready })]) ||
    (working > 1 && ["accent", t("statusWorking", { n: working })]) ||
    [];
  return (
    <button type="button" className="status-item fixed" data-tone={tone} onClick={() => runCommand("runs.open")}>
      {needs > 0 ? <Hand size={13} /> : <Layers size={13} />}
      {text ?? t("title")}
    </button>
  );
}

export function startRuns(chat: ChatParts): void {
  let opened = 0;
  const open = () => {
    const content = (
      <Boundary>
        <RunsView chat={chat} opened={++opened} />
      </Boundary>
    );
    makeRoom();
    request("openTab", { id: "runs", title: t("title"), icon: Layers, content });
  };
  registerCommands([{ id: "runs.open", title: () => t("openCommand"), keys: "Mod+Shift+R", run: open }]);
  addStatusItem({ id: "runs", side: "left", component: RunsStatus });
  useBoard.subscribe(({ cards }) => {
    const n = countOf(cards, "needsYou");
    useTray.setState({ waiting: n > 0 ? t("statusNeeds", { n }) : "" });
  });
  firstDraw.then(followBoard);
}
