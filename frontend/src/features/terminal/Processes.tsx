import { useEffect } from "react";
import { Commands } from "../../bridge/commands";
import { Badge, Button, Empty, ErrorState, formatBytes, Loading, toastError, useLoad } from "../../ui";
import { t } from "./messages";

const kinds: Record<string, Parameters<typeof t>[0] | undefined> = {
  terminal: "terminal",
  command: "kindCommand",
  job: "kindJob",
  check: "kindCheck",
  language: "kindLanguage",
};

export function Processes() {
  const { value, error, reload } = useLoad(Commands.Processes);
  useEffect(() => {
    const timer = setInterval(reload, 1500);
    return () => clearInterval(timer);
  }, [reload]);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!value) return <Loading />;
  if (value.length === 0) return <Empty title={t("noProcesses")} hint={t("noProcessesHint")} />;
  return (
    <div className="processes">
      <table>
        <thead>
          <tr>
            <th>{t("process")}</th>
            <th>PID</th>
            <th>CPU</th>
            <th>{t("memory")}</th>
            <th>
              <span className="visually-hidden">{t("stop")}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {value.map(({ id, kind, label, programs = [], pid, cpu, memory }) => (
            <tr key={id}>
              <td>
                <div className="hstack">
                  <Badge>{kinds[kind] ? t(kinds[kind]) : kind.toUpperCase()}</Badge>
                  <span className="mono truncate selectable" title={[label, ...programs].join("\n")}>
                    {kind === "terminal" && programs.length > 0 ? programs.join(", ") : label}
                  </span>
                </div>
              </td>
              <td className="selectable">{pid}</td>
              <td>{cpu.toFixed(0)}%</td>
              <td>{formatBytes(memory)}</td>
              <td>
                <Button small variant="ghost" onClick={() => Commands.StopProcess(id).catch(toastError).then(reload)}>
                  {t("stop")}
                </Button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
