import { Pencil, Play, Trash2 } from "lucide-react";
import { useState } from "react";
import { type Firing, type LoopState, Loops } from "../../bridge/loops";
import { LandActions } from "../../run/LandActions";
import { lookOf } from "../../run/look";
import { isApart, isGoing } from "../../run/store";
import { request } from "../../shell/intents";
import {
  Badge,
  Button,
  confirm,
  formatDollars,
  IconButton,
  Notice,
  Switch,
  say,
  type Tone,
  toastError,
} from "../../ui";
import { edit } from "./editing";
import { t } from "./messages";
import { describe, describeTimes } from "./schedule";

function outcomeOf({ summary, outcome, green, failed }: Firing): { label: string; tone: Tone } {
  if (summary) return lookOf(summary);
  if (green) return { label: t("green"), tone: "success" };
  return { label: t(outcome === "skipped" ? "skipped" : "gone"), tone: failed ? "danger" : "neutral" };
}

const keyOf = ({ at, run, reason }: Firing) => run || at + reason;

const timeOf = ({ at }: Firing) => describeTimes([at]);

function Details({ firing }: { firing: Firing }) {
  const { summary, why, cause } = firing;
  const { label, tone } = outcomeOf(firing);
  return (
    <div className="firing">
      <div className="facts">
        <span data-tone={tone}>{label}</span>
        <span>{timeOf(firing)}</span>
        {summary?.cost !== undefined && <span>{formatDollars(summary.cost)}</span>}
        {summary && (
          <div className="hstack firing-actions">
            {" "}
            <Button small variant="ghost" onClick={() => request("openConversation", { id: summary.conversation })}>
              {t("open")}
            </Button>
            {isApart(summary) && !isGoing(summary) && <LandActions run={summary} />}
          </div>
        )}
      </div>
      <p className="fate selectable" title={say(why)}>
        {say(cause)} {say(why)}
      </p>
    </div>
  );
}

/** The firings as a strip, with the latest or the chosen one told in full. */
function History({ log }: { log: Firing[] }) {
  const [chosen, setChosen] = useState<string>();
  const current = log.find((firing) => keyOf(firing) === chosen) ?? log[0];
  if (!current) return <p className="fate">{t("never")}</p>;
  return (
    <>
      <fieldset className="strip" aria-label={t("history")}>
        {log.toReversed().map((firing, index) => {
          const { label, tone } = outcomeOf(firing);
          const cost = firing.summary?.cost === undefined ? "" : formatDollars(firing.summary.cost);
          const name = [timeOf(firing), label, cost].filter(Boolean).join(", ");
          return (
            <button
              key={String(index)}
              type="button"
              aria-label={name}
              title={name}
              aria-pressed={firing === current}
              data-tone={tone}
              data-outcome={firing.outcome}
              onClick={() => setChosen(firing === log[0] ? undefined : keyOf(firing))}
            />
          );
        })}
      </fieldset>
      <Details firing={current} />
    </>
  );
}

async function remove(name: string): Promise<void> {
  const question = {
    title: t("deleteTitle"),
    message: t("deleteMessage", { name }),
    action: t("delete"),
    danger: true,
  };
  if (await confirm(question)) await Loops.Remove(name);
}

export function LoopCard({ state: { loop, next, log, today } }: { state: LoopState }) {
  const { name, enabled, orders } = loop;
  return (
    <article aria-label={name}>
      <header>
        <Switch
          aria-label={t("enabled", { name })}
          checked={enabled}
          onValue={(on) => Loops.Enable(name, on).catch(toastError)}
        />
        <strong className="truncate spacer">{name}</strong>
        <IconButton icon={Play} label={t("runNow")} onClick={() => Loops.Fire(name).catch(toastError)} />
        <IconButton icon={Pencil} label={t("edit")} onClick={() => Loops.Form(name, "").then(edit, toastError)} />
        <IconButton icon={Trash2} label={t("delete")} onClick={() => remove(name).catch(toastError)} />
      </header>
      <p className="loop-goal selectable">{orders.goal}</p>
      <div className="facts">
        <span>{describe(orders.trigger)}</span>
        {!enabled && <Badge tone="warning">{t("off")}</Badge>}
        {orders.settings.ifFailing && <Badge>{t("onlyIfFailing")}</Badge>}
        {orders.land && <Badge>{t("lands")}</Badge>}
        {next.length > 0 && <span>{t("next", { times: describeTimes(next.slice(0, 1)) })}</span>}
        {today.runs > 0 && (
          <span>
            {t(today.cost > 0 ? "today" : "todayUnpriced", { cost: formatDollars(today.cost), n: today.runs })}
          </span>
        )}
      </div>
      {orders.why?.text && <Notice tone="danger">{say(orders.why)}</Notice>}
      <History log={log} />
    </article>
  );
}
