import { expect, test } from "vitest";
import { scheduleOf, triggerOf } from "./schedule";

test("every trigger comes back from the controls as it went in", () => {
  const triggers = [{ cron: "5 3 * * *" }, { cron: "0 18 * * 1-5" }, { cron: "30 9 * * 0" }, { cron: "*/5 * * * *" }];
  for (const trigger of [...triggers, { every: 5400 }, { every: 7 }, { onChange: ["src/**/*.{ts,tsx}", "docs/"] }]) {
    expect(triggerOf(scheduleOf(trigger))).toEqual(trigger);
  }
});

test("a time is read as people type it, or refused", () => {
  const at = (time: string) => triggerOf({ ...scheduleOf({ cron: "0 3 * * *" }), time });
  expect([at("9"), at("０９：３０")]).toEqual([{ cron: "0 9 * * *" }, { cron: "30 9 * * *" }]);
  expect(at("24:00")).toContain("hours and minutes");
});
