import { useState } from "react";
import { createQueue } from "../../../bridge/calls";
import { MCP, type Server, type ServerTool } from "../../../bridge/mcp";
import { Empty, Switch, TextField, toastError } from "../../../ui";
import { t } from "./messages";

const searchFrom = 8;
const mostShown = 200;
const inOrder = createQueue();

export function Tools({ server }: { server: Server }) {
  const [search, setSearch] = useState("");
  if (server.tools.length === 0) return <Empty title={server.state === "connected" ? t("noTools") : t("noToolsYet")} />;
  const found = server.tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const set = ({ name, enabled, alwaysAllow }: ServerTool) =>
    inOrder(() => MCP.SetTool(server.name, name, enabled, alwaysAllow)).catch(toastError);
  return (
    <div>
      {server.tools.length > searchFrom && (
        <TextField aria-label={t("searchTools")} placeholder={t("searchTools")} value={search} onValue={setSearch} />
      )}
      <ul className="cards" aria-label={t("tools")}>
        {found.slice(0, mostShown).map((tool) => (
          <li key={tool.name} className="card" aria-label={tool.name}>
            <Switch
              aria-label={t("offerTool", { name: tool.name })}
              checked={tool.enabled}
              onValue={(enabled) => set({ ...tool, enabled })}
            />
            <div className="card-main">
              <span className="mono truncate">{tool.name}</span>
              <span className="card-note truncate" title={tool.description}>
                {tool.description}
              </span>
            </div>
            <span className="card-note">{t("alwaysAllow")}</span>
            <Switch
              aria-label={t("alwaysAllowTool", { name: tool.name })}
              checked={tool.alwaysAllow}
              disabled={!tool.enabled}
              onValue={(alwaysAllow) => set({ ...tool, alwaysAllow })}
            />
          </li>
        ))}
      </ul>
      {found.length > mostShown && <Empty title={t("moreTools", { n: found.length - mostShown })} />}
      {found.length === 0 && <Empty title={t("noMatch")} />}
    </div>
  );
}
