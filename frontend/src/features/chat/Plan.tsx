import { ChevronRight, Circle, CircleCheck, CircleDot, CircleMinus, CircleX, Play, Plus, X } from "lucide-react";
import { useState } from "react";
import type { Summary, Task } from "../../bridge/runs";
import { useConversation } from "../../run/store";
import { loadView, saveView } from "../../shell/workbench";
import { Button, IconButton, TextArea } from "../../ui";
import { resume } from "./actions";
import { useFold } from "./Fold";
import { t } from "./messages";

const marks = { pending: Circle, running: CircleDot, done: CircleCheck, failed: CircleX, skipped: CircleMinus };

function Tasks({ run, tasks }: { run: Summary; tasks: Task[] }) {
  const going = run.status === "running";
  const [open, toggle] = useFold(`${run.run} plan ${going} ${!!run.request}`, going && !run.request);
  const done = tasks.filter(({ status }) => status === "done" || status === "skipped").length;
  return (
    <section className="dock plan" aria-label={t("plan")}>
      <button type="button" aria-expanded={open} onClick={toggle}>
        <ChevronRight size={12} className="chevron" />
        <strong>{t("plan")}</strong>
        <span className="muted">{t("planProgress", { done, n: tasks.length })}</span>
      </button>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <ol tabIndex={0}>
          {tasks.map((task, index) => {
            const status = task.status as keyof typeof marks;
            const Mark = marks[status];
            return (
              <li key={String(index)} data-status={status}>
                <Mark size={13} role="img" aria-label={t(`task_${status}`)} />
                <span className="selectable">{task.task}</span>
              </li>
            );
          })}
        </ol>
      )}
    </section>
  );
}

/** The edits last, also over a restart, for as long as the model proposes the same. */
function Editor({ run, proposed }: { run: Summary; proposed: Task[] }) {
  const [key, of] = [`plan ${run.conversation}`, proposed.map(({ task }) => task)];
  const [tasks, showTasks] = useState(() => {
    const saved = loadView(key, { of, edited: of });
    return saved.of.join("\n") === of.join("\n") ? saved.edited : of;
  });
  const setTasks = (edited: string[]) => {
    showTasks(edited);
    saveView(key, { of, edited });
  };
  const approved = tasks.filter((task) => task.trim()).map((task) => ({ task, status: "pending" }));
  return (
    <section className="dock request plan" aria-label={t("plan")}>
      <h3>{t("plan")}</h3>
      <p className="muted">{t("planEditHint")}</p>
      <ol>
        {tasks.map((task, index) => (
          <li key={String(index)}>
            <TextArea
              rows={1}
              grows
              aria-label={t("task", { n: index + 1 })}
              onEnter={() => setTasks(tasks.toSpliced(index + 1, 0, ""))}
              value={task}
              autoFocus={task === ""}
              onValue={(text) => setTasks(tasks.with(index, text))}
            />
            <IconButton
              icon={X}
              label={t("remove", { name: t("task", { n: index + 1 }) })}
              onClick={() => setTasks(tasks.toSpliced(index, 1))}
            />
          </li>
        ))}
      </ol>
      <div className="dock-actions">
        <Button
          small
          variant="primary"
          icon={Play}
          disabled={approved.length === 0 && proposed.length > 0}
          onClick={() => resume(run.run, {}, approved)}
        >
          {t("approvePlan")}
        </Button>
        <Button small icon={Plus} onClick={() => setTasks([...tasks, ""])}>
          {t("addTask")}
        </Button>
      </div>
    </section>
  );
}

/** The last run's tasks: a live list, or a form while they wait for approval. */
export function Plan() {
  const run = useConversation((state) => state.runs.at(-1));
  // A question about a plan is a run of its own, which need not propose it again.
  const earlier = useConversation((state) => state.runs.findLast(({ tasks }) => tasks?.length));
  if (run?.awaits === "plan") {
    const waits = earlier === run || earlier?.tasks?.every(({ status }) => status === "pending");
    const proposed = (waits && earlier?.tasks) || [];
    return <Editor key={`${run.run} ${JSON.stringify(proposed)}`} run={run} proposed={proposed} />;
  }
  return run?.tasks ? <Tasks run={run} tasks={run.tasks} /> : null;
}
