import { useCallback, useState } from "react";
import { Models, type Totals } from "../../../bridge/models";
import { Empty, ErrorState, Section, Select } from "../../../ui";
import { language } from "../../../ui/i18n";
import { useLive } from "../useLive";
import { t } from "./messages";

const periods = ["7", "30", "90"] as const;
const columns = ["calls", "errors", "firstToken", "latency", "input", "output", "cached", "cost"] as const;

const compact = (n: number) => n.toLocaleString(language(), { notation: "compact", maximumFractionDigits: 1 });
const tokens = (totals: Totals) => totals.inputTokens + totals.outputTokens;
const duration = (ms: number) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);
const date = (day = "") => new Date(`${day}T12:00`).toLocaleDateString(language(), { month: "short", day: "numeric" });

/** A cost that leaves out some calls is a lower bound, and one that knows none is unknown, never zero. */
function cost({ cost, unpriced }: Totals): string {
  if (typeof cost !== "number") return t("unknown");
  return `${unpriced > 0 ? "≥ " : ""}$${cost.toFixed(cost < 1 ? 4 : 2)}`;
}

export function Usage() {
  const [days, setDays] = useState<(typeof periods)[number]>("30");
  const load = useCallback(() => Models.Usage(Number(days)), [days]);
  const { value: usage, error, reload } = useLive(load, "models:changed");
  const period = (
    <Select
      aria-label={t("period")}
      value={days}
      options={periods.map((value) => ({ value, label: t("days", { n: value }) }))}
      onValue={setDays}
    />
  );
  return (
    <Section title={t("usage")} actions={period}>
      {error !== undefined && <ErrorState error={error} onRetry={reload} />}
      {usage?.byModel.length === 0 && <Empty title={t("noUsage")} />}
      {usage && usage.byModel.length > 0 && (
        <div className="stacked">
          <Chart days={usage.byDay} />
          <Table rows={usage.byModel} />
        </div>
      )}
    </Section>
  );
}

function Chart({ days }: { days: Totals[] }) {
  const most = Math.max(1, ...days.map(tokens));
  const height = (n: number) => ({ height: `${(100 * n) / most}%`, minHeight: n > 0 ? 2 : 0 });
  return (
    <figure className="usage-chart" aria-label={t("byDay")}>
      <figcaption className="hstack card-note">
        <span className="spacer">{t("peak", { tokens: compact(most) })}</span>
        <i className="usage-input" />
        {t("input")}
        <i className="usage-output" />
        {t("output")}
      </figcaption>
      <div className="usage-bars">
        {days.map((day) => {
          const words = t("dayTotal", { day: date(day.day), calls: day.calls, tokens: tokens(day), cost: cost(day) });
          const label = day.calls > 0 ? words : undefined;
          return (
            <div key={day.day} role="img" aria-hidden={!label} aria-label={label} title={label}>
              <i className="usage-output" style={height(day.outputTokens)} />
              <i className="usage-input" style={height(day.inputTokens)} />
            </div>
          );
        })}
      </div>
      <div className="hstack card-note">
        <span className="spacer">{date(days[0]?.day)}</span>
        {date(days.at(-1)?.day)}
      </div>
    </figure>
  );
}

function Table({ rows }: { rows: Totals[] }) {
  return (
    <table className="usage-table selectable" aria-label={t("byModel")}>
      <thead>
        <tr>
          <th>{t("model")}</th>
          {columns.map((column) => (
            <th key={column}>{t(column)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.model}>
            <th scope="row">{row.model}</th>
            <td>{compact(row.calls)}</td>
            <td>{compact(row.errors)}</td>
            <td>{row.calls > row.errors ? duration(row.firstTokenMs) : "–"}</td>
            <td>{row.calls > row.errors ? duration(row.latencyMs) : "–"}</td>
            <td>{compact(row.inputTokens)}</td>
            <td>{compact(row.outputTokens)}</td>
            <td>{compact(row.cachedTokens)}</td>
            <td>{cost(row)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
