import { useCallback } from "react";
import { Loops } from "../../bridge/loops";
import { errorText, Select, TextField, useLoad } from "../../ui";
import { t } from "./messages";
import { dayName, describeTimes, kinds, type Schedule, triggerOf, unitSeconds } from "./schedule";

function NextTimes({ schedule }: { schedule: Schedule }) {
  const { value, error } = useLoad(
    useCallback(() => {
      const trigger = triggerOf(schedule);
      return typeof trigger === "string" ? Promise.reject(trigger) : Loops.Next(trigger);
    }, [schedule]),
  );
  if (error !== undefined) return <p role="alert">{errorText(error)}</p>;
  return <p role="status">{value && value.length > 0 && t("next", { times: describeTimes(value) })}</p>;
}

export function ScheduleFields({ schedule, onValue }: { schedule: Schedule; onValue: (schedule: Schedule) => void }) {
  const { kind, time, day, count, unit, globs, cron } = schedule;
  const set = (change: Partial<Schedule>) => onValue({ ...schedule, ...change });
  const days = [1, 2, 3, 4, 5, 6, 0].map((n) => ({ value: String(n), label: dayName(n) }));
  const units = (Object.keys(unitSeconds) as Schedule["unit"][])
    .filter((name) => name !== "seconds" || unit === name)
    .map((value) => ({ value, label: t(value) }));
  return (
    <div className="labelled schedule">
      <span aria-hidden>{t("when")}</span>
      <div className="hstack">
        <Select
          aria-label={t("when")}
          value={kind}
          options={kinds.map((value) => ({ value, label: t(`kind_${value}`) }))}
          onValue={(kind) => set({ kind })}
        />
        {kind === "weekly" && (
          <Select aria-label={t("weekday")} value={day} options={days} onValue={(day) => set({ day })} />
        )}
        {(kind === "daily" || kind === "weekdays" || kind === "weekly") && (
          <TextField aria-label={t("time")} className="short" value={time} onValue={(time) => set({ time })} />
        )}
        {kind === "every" && (
          <>
            <TextField
              aria-label={t("count")}
              className="short"
              inputMode="numeric"
              value={count}
              onValue={(count) => set({ count })}
            />
            <Select aria-label={t("unit")} value={unit} options={units} onValue={(unit) => set({ unit })} />
          </>
        )}
        {kind === "change" && (
          <TextField
            mono
            aria-label={t("globs")}
            placeholder={t("globs")}
            className="spacer"
            value={globs}
            onValue={(globs) => set({ globs })}
          />
        )}
        {kind === "cron" && (
          <TextField
            mono
            aria-label={t("kind_cron")}
            className="spacer"
            value={cron}
            onValue={(cron) => set({ cron })}
          />
        )}
      </div>
      <NextTimes schedule={schedule} />
    </div>
  );
}
