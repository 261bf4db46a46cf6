import { ShieldCheck, ShieldOff } from "lucide-react";
import { MCP, type Server } from "../../../bridge/mcp";
import { Badge, Row, Switch, useLoad } from "../../../ui";
import { t } from "./messages";

/** Whether a server with a command is in the sandbox. */
export function SandboxBadge({ server: { sandbox } }: { server: Server }) {
  if (sandbox !== "on" && sandbox !== "off" && sandbox !== "unavailable") return null;
  return (
    <Badge tone={sandbox === "unavailable" ? "warning" : "neutral"} icon={sandbox === "on" ? ShieldCheck : ShieldOff}>
      {t(`sandbox_${sandbox}`)}
    </Badge>
  );
}

export const useHasSandbox = () => useLoad(MCP.HasSandbox).value ?? true;

export function SandboxSwitch(props: { checked: boolean; onValue: (checked: boolean) => void }) {
  return (
    <Row label={t("sandbox")} hint={t(useHasSandbox() ? "sandboxHint" : "noSandboxHint")}>
      <Switch {...props} />
    </Row>
  );
}
