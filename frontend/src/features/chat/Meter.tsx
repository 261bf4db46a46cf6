import type { Summary } from "../../bridge/runs";
import { useConversation } from "../../run/store";
import { formatDollars } from "../../ui";
import { language } from "../../ui/i18n";
import { t } from "./messages";

const short = (count: number) => count.toLocaleString(language(), { notation: "compact", maximumFractionDigits: 1 });

/** What the conversation has used, and how full the model's window is. */
export function Meter() {
  const runs = useConversation((state) => state.runs);
  const sum = (part: (run: Summary) => number) => runs.reduce((total, run) => total + part(run), 0);
  const input = sum(({ usage }) => usage.input);
  const output = sum(({ usage }) => usage.output);
  const cached = sum(({ usage }) => usage.cached);
  const cost = runs.every((run) => run.cost !== undefined) ? sum((run) => run.cost ?? 0) : undefined;
  const { context: used = 0, window = 0 } = runs.findLast((run) => run.window > 0) ?? {};
  if (window === 0) return null;
  const percent = Math.min(Math.round((100 * used) / window), 100);
  return (
    <div className="meter">
      <span className="truncate spacer" title={t("usageDetail", { input, output, cached })}>
        {t("tokens", { n: short(input + output) })} · {cost === undefined ? t("costUnknown") : formatDollars(cost)}
      </span>
      <span className="meter-context" title={t("contextDetail", { used, window })}>
        {t("contextFull", { percent })}
        <span data-tone={percent > 70 ? "warning" : "accent"}>
          <span style={{ width: `${percent}%` }} />
        </span>
      </span>
    </div>
  );
}
