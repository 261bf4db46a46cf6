import type { Trigger } from "../../bridge/loops";
import { language } from "../../ui/i18n";
import { t } from "./messages";

export const kinds = ["daily", "weekdays", "weekly", "every", "change", "cron"] as const;

export const unitSeconds = { days: 86_400, hours: 3600, minutes: 60, seconds: 1 };

type Unit = keyof typeof unitSeconds;

/** A trigger as the form's controls hold it. Each keeps what was typed while another kind is chosen. */
export interface Schedule {
  kind: (typeof kinds)[number];
  time: string;
  /** 0 is Sunday. */
  day: string;
  count: string;
  unit: Unit;
  globs: string;
  cron: string;
}

const usual: Schedule = {
  kind: "daily",
  time: "03:00",
  day: "1",
  count: "1",
  unit: "hours",
  globs: "",
  cron: "0 3 * * *",
};

export function scheduleOf({ cron = "", every, onChange }: Trigger): Schedule {
  if (onChange) return { ...usual, kind: "change", globs: onChange.join(", ") };
  if (every) {
    const unit = (Object.keys(unitSeconds) as Unit[]).find((name) => every % unitSeconds[name] === 0) ?? "seconds";
    return { ...usual, kind: "every", count: String(every / unitSeconds[unit]), unit };
  }
  const [, minute, hour, days] = /^(\d\d?) (\d\d?) \* \* (\*|1-5|[0-6])$/.exec(cron) ?? [];
  if (!minute || !hour || !days) return { ...usual, kind: "cron", cron };
  const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
  if (days === "*" || days === "1-5") return { ...usual, kind: days === "*" ? "daily" : "weekdays", time, cron };
  return { ...usual, kind: "weekly", day: days, time, cron };
}

/** Gives the trigger, or what is wrong with the controls. */
export function triggerOf({ kind, time, day, count, unit, globs, cron }: Schedule): Trigger | string {
  const typed = (text: string) => text.normalize("NFKC").trim();
  if (kind === "cron") return { cron: typed(cron) || " " };
  if (kind === "every")
    return /^0*[1-9]\d{0,7}$/.test(typed(count)) ? { every: Number(typed(count)) * unitSeconds[unit] } : t("badCount");
  if (kind === "change") {
    const onChange = globs
      .split(/[,，](?![^{]*})/)
      .map((glob) => glob.trim())
      .filter(Boolean);
    return onChange.length > 0 ? { onChange } : t("noGlobs");
  }
  const [, hour, minute = "0"] = /^([01]?\d|2[0-3])(?:[:.]([0-5]\d))?$/.exec(typed(time)) ?? [];
  if (!hour) return t("badTime");
  return { cron: `${Number(minute)} ${Number(hour)} * * ${{ daily: "*", weekdays: "1-5", weekly: day }[kind]}` };
}

const aSunday = Date.UTC(2023, 0, 1);

export const dayName = (day: number) =>
  new Date(aSunday + day * 86_400_000).toLocaleDateString(language(), { weekday: "long", timeZone: "UTC" });

export function describe(trigger: Trigger): string {
  const schedule = scheduleOf(trigger);
  return t(`says_${schedule.kind}`, { ...schedule, day: dayName(Number(schedule.day)), unit: t(schedule.unit) });
}

export const describeTimes = (times: string[]) =>
  times
    .map((at) =>
      new Date(at).toLocaleString(language(), {
        weekday: "short",
        month: "short",
        day: "numeric",
        hour: "2-digit",
        minute: "2-digit",
        hourCycle: "h23",
      }),
    )
    .join(" · ");
