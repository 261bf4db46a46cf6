import { ArrowUp, Copy, Cpu } from "lucide-react";
import { useEffect, useRef } from "react";
import { create } from "zustand";
import { onEvent } from "../../bridge/events";
import { Models } from "../../bridge/models";
import { Board } from "../../bridge/runs";
import { loadView, saveView } from "../../shell/workbench";
import { IconButton, Menu, TextArea, toastError, useLoad } from "../../ui";
import type { ChatParts } from "./board";
import { t } from "./messages";

const counts = [1, 2, 3, 4, 6, 8];

/** What is typed here outlasts the view and the program. */
const useNewRun = create(() => loadView("newRun", { goal: "", count: 1, models: [] as string[] }));
useNewRun.subscribe((draft) => saveView("newRun", draft));

export function NewRun({ chat, opened }: { chat: ChatParts; opened: number }) {
  const { Controls, ReviewerControl, currentOptions } = chat;
  const { goal, count, models: chosen } = useNewRun();
  const { value: saved, reload } = useLoad(Models.List);
  const names = saved?.saved.map(({ name }) => name) ?? [];
  const models = chosen.filter((name) => names.includes(name));
  const input = useRef<HTMLTextAreaElement>(null);
  useEffect(() => onEvent("models:changed", reload), [reload]);
  useEffect(() => {
    if (opened > 0) requestAnimationFrame(() => input.current?.focus());
  }, [opened]);

  const start = async () => {
    if (!goal.trim()) return;
    useNewRun.setState({ goal: "", count: 1, models: models.slice(0, 1) });
    await Board.Start(goal, currentOptions(), { count, models }).catch((error) => {
      useNewRun.setState((draft) => ({ goal: goal + draft.goal, count, models }));
      toastError(error);
    });
  };
  const toggle = (name: string) => {
    const next = models.includes(name) ? models.filter((other) => other !== name) : [...models, name];
    useNewRun.setState({ models: next, count: Math.max(count, next.length) });
  };
  const attempts = counts.map((n) => ({
    label: t("attemptCount", { n }),
    checked: n === count,
    run: () => useNewRun.setState({ count: n, models: models.slice(0, n) }),
  }));
  return (
    <div className="composer new-run">
      <div className="composer-box">
        <TextArea
          ref={input}
          rows={2}
          aria-label={t("goal")}
          placeholder={t("placeholder")}
          value={goal}
          onValue={(goal) => useNewRun.setState({ goal })}
          onEnter={start}
        />
        <div className="composer-bar">
          <Menu items={attempts}>
            <button type="button" className="pill" title={t("attempts")}>
              <Copy size={13} />
              {t("attemptCount", { n: count })}
            </button>
          </Menu>
          {names.length > 1 && (
            <Menu
              items={names.map((name) => ({ label: name, checked: models.includes(name), run: () => toggle(name) }))}
            >
              <button type="button" className="pill" title={t("models")}>
                <Cpu size={13} />
                <span className="truncate">{models.join(", ") || t("currentModel")}</span>
              </button>
            </Menu>
          )}
          <ReviewerControl fixed={false} />
          <span className="spacer" />
          <IconButton icon={ArrowUp} label={t("start")} className="send" disabled={!goal.trim()} onClick={start} />
        </div>
      </div>
      <Controls fixed={false} />
    </div>
  );
}
