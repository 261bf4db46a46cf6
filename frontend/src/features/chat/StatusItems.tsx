import { Shield, ShieldOff } from "lucide-react";
import { useShallow } from "zustand/react/shallow";
import { standing } from "../../run/look";
import { useConversation } from "../../run/store";
import { request } from "../../shell/intents";
import { showPanel } from "../../shell/panels";
import { Menu, Spinner } from "../../ui";
import { modelMenu } from "./Controls";
import { t } from "./messages";
import { useModels } from "./models";
import { useSetup } from "./terms";

export function ModelStatus() {
  const { current, online } = useModels();
  const state = online === undefined ? "" : t(online ? "online" : "offline");
  return (
    <Menu side="top" items={modelMenu}>
      <button type="button" className="status-item" title={[current, state].filter(Boolean).join(": ")}>
        <span className="model-dot" data-tone={online === undefined ? "neutral" : online ? "success" : "danger"} />
        <span className="truncate">{current || t("noModel")}</span>
        <span className={online === false ? "" : "visually-hidden"}>{state}</span>
      </button>
    </Menu>
  );
}

export function RunStatus() {
  const now = useConversation(useShallow(standing));
  if (!now) return null;
  return (
    <button type="button" className="status-item fixed" data-tone={now.tone} onClick={() => showPanel("chat")}>
      {now.busy ? <Spinner size={13} /> : <now.icon size={13} />}
      {now.label}
    </button>
  );
}

export function SandboxStatus() {
  const { sandbox, sandboxOn } = useSetup();
  if (sandbox === undefined) return null;
  return (
    <button
      type="button"
      className="status-item fixed"
      data-tone={sandboxOn ? undefined : "warning"}
      title={sandboxOn ? t("sandboxOnHint", { name: sandbox }) : t("sandboxOffHint")}
      onClick={() => request("openSettings", { page: "security" })}
    >
      {sandboxOn ? <Shield size={13} /> : <ShieldOff size={13} />}
      {t(sandboxOn ? "sandboxOn" : sandbox ? "sandboxOff" : "sandboxNone")}
    </button>
  );
}
