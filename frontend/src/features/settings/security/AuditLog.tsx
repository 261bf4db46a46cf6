import { type ReactNode, useCallback, useState } from "react";
import { type AuditFilter, type Safeguards, Security } from "../../../bridge/security";
import {
  Button,
  ErrorState,
  formatTime,
  Section,
  Select,
  say,
  TextField,
  toast,
  toastError,
  useLoad,
} from "../../../ui";
import { Decision, tones } from "./Decision";
import { t } from "./messages";

const kinds = ["file", "command", "model", "mcp", "web"] as const;
const decisions = Object.keys(tones) as (keyof typeof tones)[];
const page = 50;

function kindName(kind: string): string {
  const known = kinds.find((each) => each === kind);
  return known ? t(`kind_${known}`) : kind;
}

/** The audit log of every workspace. It loads again whenever the safeguards change, since that is logged too. */
export function AuditLog({ safeguards, children }: { safeguards: Safeguards; children: ReactNode }) {
  const [filter, setFilter] = useState<AuditFilter>({ workspace: "", kind: "", decision: "", text: "", limit: page });
  const { value = [], error, reload } = useLoad(useCallback(() => Security.Audit(filter), [filter, safeguards]));
  const narrow = (change: Partial<AuditFilter>) => setFilter({ ...filter, limit: page, ...change });
  const save = () =>
    Security.ExportAudit({ ...filter, limit: 0 }).then((path) => path && toast(t("saved", { path })), toastError);
  const exportButton = (
    <Button small onClick={save}>
      {t("export")}
    </Button>
  );
  return (
    <Section title={t("audit")} hint={t("auditHint")} actions={exportButton}>
      {children}
      <div className="security-filters">
        <TextField
          type="search"
          aria-label={t("search")}
          placeholder={t("search")}
          value={filter.text}
          onValue={(text) => narrow({ text })}
        />
        <Select
          aria-label={t("kind")}
          value={filter.kind}
          options={[
            { value: "", label: t("allKinds") },
            ...kinds.map((kind) => ({ value: kind, label: t(`kind_${kind}`) })),
          ]}
          onValue={(kind) => narrow({ kind })}
        />
        <Select
          aria-label={t("decision")}
          value={filter.decision}
          options={[
            { value: "", label: t("allDecisions") },
            ...decisions.map((name) => ({ value: name, label: t(name) })),
          ]}
          onValue={(decision) => narrow({ decision })}
        />
      </div>
      {error !== undefined && <ErrorState error={error} onRetry={reload} />}
      <table className="audit selectable">
        <thead>
          <tr>
            <th>{t("time")}</th>
            <th>{t("action")}</th>
            <th>{t("target")}</th>
            <th>{t("decision")}</th>
          </tr>
        </thead>
        <tbody>
          {value.map((entry, index) => (
            <tr
              key={String(index)}
              title={[entry.target, say(entry.why, entry.rule), entry.workspace].filter(Boolean).join("\n")}
            >
              <td className="muted">{formatTime(Date.parse(entry.at))}</td>
              <td>
                <span className="muted">{kindName(entry.kind)}</span> {entry.action}
              </td>
              <td className="mono">{entry.target}</td>
              <td>
                <Decision decision={entry.decision} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {value.length === 0 && <p className="judgement muted">{t("noEntries")}</p>}
      {value.length === filter.limit && (
        <Button small variant="ghost" onClick={() => narrow({ limit: filter.limit + 4 * page })}>
          {t("more")}
        </Button>
      )}
    </Section>
  );
}
