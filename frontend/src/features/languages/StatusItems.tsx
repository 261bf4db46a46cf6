import { Braces, CircleAlert, RotateCw, ScrollText, TriangleAlert } from "lucide-react";
import { useCallback, useState } from "react";
import { Languages, type ServerStatus } from "../../bridge/languages";
import { request } from "../../shell/intents";
import { Badge, Button, ErrorState, IconButton, Popover, say, type Tone, toastError, useLoad } from "../../ui";
import { useCounts, useKnowledge } from "./knowledge";
import { t } from "./messages";

/** From the one that most needs to be seen. */
const states = ["failed", "silent", "untrusted", "starting", "indexing", "ready", "missing", "idle"] as const;
const tones: Record<string, Tone | undefined> = {
  failed: "danger",
  silent: "warning",
  untrusted: "warning",
  ready: "success",
};

const stateOf = (servers: ServerStatus[]) =>
  states.find((state) => servers.some((one) => one.state === state)) ?? "idle";

function Log({ language }: { language: string }) {
  const { value, error, reload } = useLoad(useCallback(() => Languages.Log(language), [language]));
  if (error) return <ErrorState error={error} onRetry={reload} />;
  return (
    <div className="pane">
      <div className="pane-header">
        <span className="spacer">{t("logOf", { language })}</span>
        <IconButton icon={RotateCw} label={t("reload")} onClick={reload} />
      </div>
      <textarea readOnly className="server-log mono" aria-label={t("log")} value={value || t("emptyLog")} />
    </div>
  );
}

function showLog(language: string): void {
  const content = <Log key={Date.now()} language={language} />;
  request("openTab", { id: `language:${language}`, title: t("logOf", { language }), icon: ScrollText, content });
}

function Server({ server, close }: { server: ServerStatus; close: () => void }) {
  const { language, program, state, why } = server;
  const button = (label: Parameters<typeof t>[0], run: () => unknown) => (
    <Button
      small
      onClick={() => {
        close();
        run();
      }}
    >
      {t(label)}
    </Button>
  );
  return (
    <section aria-label={language}>
      <div className="hstack">
        <strong>{language}</strong>
        <span className="muted truncate spacer">{program}</span>
        <Badge tone={tones[state]}>{t(stateOf([server]))}</Badge>
      </div>
      {why?.text && <p className="selectable sentence">{say(why)}</p>}
      <div className="hstack">
        {state === "untrusted"
          ? button("trust", () => request("openSettings", { page: "security" }))
          : button(state === "missing" ? "lookAgain" : "restart", () => Languages.Restart(language).catch(toastError))}
        {program && button("log", () => showLog(language))}
        {button("settings", () => request("openSettings", { page: "languages" }))}
      </div>
    </section>
  );
}

export function ServersStatus() {
  const servers = useKnowledge((known) => known.servers);
  const [open, setOpen] = useState(false);
  if (servers.length === 0) return null;
  const state = stateOf(servers);
  const label = `${t("servers")}: ${t(state)}`;
  const trigger = (
    <button
      type="button"
      className="status-item fixed"
      data-tone={state === "failed" ? "danger" : undefined}
      aria-label={label}
      title={label}
    >
      <Braces size={13} />
      {state !== "ready" && state !== "idle" && t(state)}
    </button>
  );
  return (
    <Popover label={t("servers")} side="top" align="end" trigger={trigger} open={open} onOpenChange={setOpen}>
      <div className="language-servers">
        {servers.map((server) => (
          <Server key={server.language} server={server} close={() => setOpen(false)} />
        ))}
      </div>
    </Popover>
  );
}

export function ProblemsStatus() {
  const { errors, warnings } = useCounts();
  if (errors + warnings === 0) return null;
  const label = t("counts", { errors: String(errors), warnings: String(warnings) });
  return (
    <button
      type="button"
      className="status-item fixed"
      aria-label={label}
      title={label}
      onClick={() => request("openProblems", {})}
    >
      <CircleAlert size={13} />
      {errors}
      <TriangleAlert size={13} />
      {warnings}
    </button>
  );
}
