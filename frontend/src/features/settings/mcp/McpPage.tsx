import { ClipboardPaste, Plug, Plus } from "lucide-react";
import { useState } from "react";
import { MCP, type Server } from "../../../bridge/mcp";
import { Security } from "../../../bridge/security";
import { Badge, Button, confirm, Empty, ErrorState, Loading, Notice, Section, say, toastError } from "../../../ui";
import { useLive } from "../useLive";
import { t } from "./messages";
import { PasteDialog } from "./PasteDialog";
import { SandboxBadge } from "./Sandbox";
import { ServerDetail } from "./ServerDetail";
import { emptyForm, ServerDialog } from "./ServerDialog";
import { StateBadge, StateButton } from "./StateBadge";
import "../cards.css";

export default function McpPage() {
  const { value: list, error, reload } = useLive(MCP.List, "mcp:changed");
  const [open, setOpen] = useState<string>();
  const [dialog, setDialog] = useState<"add" | "paste">();
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!list) return <Loading />;
  const opened = list.servers.find(({ name }) => name === open);
  if (opened) return <ServerDetail server={opened} onOpen={setOpen} />;

  const trust = async () => {
    if (!(await confirm({ title: t("trust"), message: t("trustHint"), action: t("trust") }))) return;
    await Security.SetTrusted(true).then(reload, toastError);
  };
  const actions = (
    <>
      <Button icon={ClipboardPaste} onClick={() => setDialog("paste")}>
        {t("paste")}
      </Button>
      <Button icon={Plus} onClick={() => setDialog("add")}>
        {t("add")}
      </Button>
    </>
  );
  const trustButton = (
    <Button small onClick={trust}>
      {t("trust")}
    </Button>
  );
  return (
    <Section title={t("servers")} hint={t("intro")} actions={actions}>
      {(list.untrusted || list.faults.length > 0) && (
        <div className="stacked">
          {list.untrusted && <Notice actions={trustButton}>{t("untrusted")}</Notice>}
          {list.faults.map((fault) => (
            <Notice key={fault.text} tone="warning">
              {say(fault)}
            </Notice>
          ))}
        </div>
      )}
      {list.servers.length === 0 ? (
        <Empty icon={Plug} title={t("none")} hint={t("noneHint")} />
      ) : (
        <ul className="cards">
          {list.servers.map((server) => (
            <ServerCard key={server.name} server={server} onOpen={() => setOpen(server.name)} />
          ))}
        </ul>
      )}
      {dialog === "add" && <ServerDialog initial={emptyForm} onClose={() => setDialog(undefined)} />}
      {dialog === "paste" && <PasteDialog onClose={() => setDialog(undefined)} />}
    </Section>
  );
}

function ServerCard({ server, onOpen }: { server: Server; onOpen: () => void }) {
  return (
    <li className="card" aria-label={server.name}>
      <button type="button" className="card-main" onClick={onOpen}>
        <span className="card-title">
          <strong className="truncate">{server.name}</strong>
          <StateBadge server={server} />
          <SandboxBadge server={server} />
          {server.origin === "workspace" && <Badge>.mcp.json</Badge>}
          {server.state === "connected" && (
            <span className="card-note">{t("toolCount", { n: server.tools.length })}</span>
          )}
        </span>
        {server.state === "error" ? (
          <span className="card-note failed truncate">{say(server.why)}</span>
        ) : (
          <span className="card-note mono truncate">{server.target}</span>
        )}
      </button>
      <StateButton server={server} />
      {server.state === "unapproved" && (
        <Button small onClick={onOpen}>
          {t("review")}
        </Button>
      )}
    </li>
  );
}
