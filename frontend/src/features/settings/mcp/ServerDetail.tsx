import { Pencil, Trash2 } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { MCP, type Server, type ServerForm } from "../../../bridge/mcp";
import { Button, confirm, Empty, IconButton, Notice, say, Tabs, toastError, useLoad } from "../../../ui";
import { DetailTitle, Facts, Printed } from "../Detail";
import { t } from "./messages";
import { SandboxBadge, SandboxSwitch, useHasSandbox } from "./Sandbox";
import { ServerDialog } from "./ServerDialog";
import { StateBadge, StateButton } from "./StateBadge";
import { Tools } from "./Tools";

const logRefreshMs = 1000;

/** `onOpen` shows another server, or with no name the list. */
export function ServerDetail({ server, onOpen }: { server: Server; onOpen: (name?: string) => void }) {
  const { name, state } = server;
  const [tab, setTab] = useState<"tools" | "log">(state === "error" ? "log" : "tools");
  const [form, setForm] = useState<ServerForm>();
  const remove = async () => {
    const question = { title: t("deleteNamed", { name }), message: t("deleteHint"), action: t("delete"), danger: true };
    if (await confirm(question)) await MCP.Remove(name).then(() => onOpen(), toastError);
  };
  return (
    <div className="stacked">
      <DetailTitle title={name} back={t("back")} onBack={() => onOpen()}>
        <StateBadge server={server} />
        <SandboxBadge server={server} />
        <span className="spacer" />
        {(state === "error" || state === "needs_sign_in") && (
          <Button small onClick={() => MCP.Disconnect(name).catch(toastError)}>
            {t("disconnect")}
          </Button>
        )}
        <StateButton server={server} />
        {server.origin === "settings" && (
          <>
            <IconButton icon={Pencil} label={t("edit")} onClick={() => MCP.Form(name).then(setForm, toastError)} />
            <IconButton icon={Trash2} label={t("delete")} onClick={remove} />
          </>
        )}
      </DetailTitle>
      {state === "error" && <Notice tone="danger">{say(server.why)}</Notice>}
      {state === "needs_sign_in" && <Notice tone="warning">{t("signInHint")}</Notice>}
      {state === "unapproved" ? (
        <Approval server={server} />
      ) : (
        <>
          <Facts
            facts={[
              [t("target"), server.target],
              [t("transport"), server.transport],
              [t("server"), [server.serverName, server.serverVersion].join(" ").trim()],
              [t("protocol"), server.protocolVersion],
              [t("capabilities"), server.capabilities.join(", ")],
              [t("offers"), state === "connected" ? t("counts", { p: server.prompts, r: server.resources }) : ""],
            ]}
          />
          {server.sandbox && server.origin === "workspace" && (
            <SandboxSwitch
              checked={server.sandbox !== "off"}
              onValue={(on) => MCP.SetSandbox(name, on).catch(toastError)}
            />
          )}
          <Tabs
            label={name}
            value={tab}
            tabs={[
              { value: "tools", label: t("tools") },
              { value: "log", label: t("log") },
            ]}
            onValue={setTab}
          />
          {tab === "tools" ? <Tools server={server} /> : <Log name={name} />}
        </>
      )}
      {form && <ServerDialog initial={form} onSaved={onOpen} onClose={() => setForm(undefined)} />}
    </div>
  );
}

function Approval({ server: { name, definition = "", digest = "", sandbox } }: { server: Server }) {
  const confinable = useHasSandbox() && sandbox === "off";
  const approve = (confined: boolean) => () => MCP.Approve(name, digest, confined).catch(toastError);
  return (
    <>
      <Notice tone="warning">{t("approveHint")}</Notice>
      <Printed label={t("configuration")}>{definition}</Printed>
      <div className="hstack">
        <Button variant="primary" onClick={approve(false)}>
          {t("approve")}
        </Button>
        {confinable && <Button onClick={approve(true)}>{t("approveSandboxed")}</Button>}
      </div>
    </>
  );
}

function Log({ name }: { name: string }) {
  const { value: log, reload } = useLoad(useCallback(() => MCP.Log(name), [name]));
  useEffect(() => {
    const timer = setInterval(reload, logRefreshMs);
    return () => clearInterval(timer);
  }, [reload]);
  return log ? <Printed label={t("log")}>{log}</Printed> : <Empty title={t("noLog")} />;
}
