import { FileDiff, History, Layers, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { standing } from "../../run/look";
import { useConversation } from "../../run/store";
import { runCommand } from "../../shell/commands";
import { request } from "../../shell/intents";
import { later } from "../../shell/later";
import { Badge, IconButton, Spinner } from "../../ui";
import { openConversation, useView } from "./actions";
import { t } from "./messages";
import "./chat.css";
import "./composer.css";
import "./transcript.css";

function Header() {
  const now = useConversation(useShallow(standing));
  const changed = useConversation((state) => state.runs.findLast(({ revision }) => revision > 0)?.run);
  const list = useView((view) => view.list);
  return (
    <header className="pane-header chat-header">
      <h2>{t(list ? "conversations" : "chat")}</h2>
      <span role="status">
        {now && !list && (
          <Badge tone={now.tone} icon={now.busy ? undefined : now.icon}>
            {now.busy && <Spinner size={11} />}
            {now.label}
          </Badge>
        )}
      </span>
      <span className="spacer" />
      {changed && (
        <IconButton
          icon={FileDiff}
          label={t("reviewChanges")}
          onClick={() => request("openChanges", { run: changed })}
        />
      )}
      <IconButton icon={Layers} label={t("allRuns")} onClick={() => runCommand("runs.open")} />
      <IconButton
        icon={History}
        label={t("conversations")}
        pressed={list}
        onClick={() => useView.setState({ list: !list })}
      />
      <IconButton icon={Plus} label={t("newConversation")} onClick={() => openConversation("")} />
    </header>
  );
}

const Body = later(async () => (await import("./ChatBody")).ChatBody);

/** The right column. `firstModel` is the form that adds a model, shown while there is none. */
export function Chat({ firstModel }: { firstModel: ReactNode }) {
  return (
    <div className="pane chat">
      <Header />
      <Body firstModel={firstModel} />
    </div>
  );
}
