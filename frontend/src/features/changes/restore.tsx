import { create } from "zustand";
import { type ChangedFile, type Restored, Runs } from "../../bridge/runs";
import { catchUp } from "../../run/store";
import { choose, confirm, say, toast } from "../../ui";
import { t } from "./messages";
import "./changes.css";

const shown = 8;
const longestLine = 200;

function Paths({ label, paths }: { label: string; paths: string[] }) {
  if (paths.length === 0) return null;
  return (
    <div>
      <p>{label}</p>
      <ul className="restore-paths mono">
        {paths.slice(0, shown).map((path) => (
          <li key={path}>{path}</li>
        ))}
        {paths.length > shown && <li className="muted">{t("more", { n: paths.length - shown })}</li>}
      </ul>
    </div>
  );
}

function Preview({ plan, keeping }: { plan: Restored; keeping: Record<string, string> }) {
  const fate = ({ path, verb }: ChangedFile) =>
    verb === "deleted" ? "willRemove" : Object.hasOwn(keeping, path) ? "willRestoreRest" : "willRestore";
  return (
    <div className="vstack">
      {(["willRestore", "willRestoreRest", "willRemove"] as const).map((label) => (
        <Paths key={label} label={t(label)} paths={plan.files.filter((f) => fate(f) === label).map((f) => f.path)} />
      ))}
      {plan.left.map(({ why, names }) => (
        <Paths key={why.text} label={say(why)} paths={names} />
      ))}
      {plan.limit && <p>{t("unscanned")}</p>}
      <p className="muted">{t("reversible")}</p>
    </div>
  );
}

interface Restore {
  run: string;
  step?: number;
  redo?: boolean;
  paths?: string[];
  /** For files with kept hunks, the text before the run with those hunks. */
  keeping?: Record<string, string>;
}

/** Shows what a restore would do, and does it if the person agrees. It reports whether they did. */
export async function restoreWithPreview(what: Restore): Promise<boolean> {
  const { run, step = 0, redo = false, paths = [], keeping = {} } = what;
  const request = { run, step, redo, paths, keeping, force: false, preview: false };
  const plan = await Runs.Restore({ ...request, preview: true });
  if (plan.files.length + plan.left.length === 0) {
    toast(t("nothingToRestore"));
    return false;
  }
  const kind = redo ? "redo" : paths.length > 0 ? "revert" : "undo";
  const choice = await choose({
    title: step > 0 ? t("stepTitle", { step }) : t(`${kind}Title`),
    message: <Preview plan={plan} keeping={keeping} />,
    choices: [
      ...(plan.kept.length > 0 ? [{ value: "force", label: t("force") }] : []),
      { value: kind, label: t(kind) },
    ],
  });
  if (choice) await Runs.Restore({ ...request, force: choice === "force" }).finally(noteRestored);
  return Boolean(choice);
}

/** Counts the undos, reverts and redos. Each can change what any run's view shows. */
export const useRestores = create(() => 0);

function noteRestored(): Promise<void> {
  useRestores.setState((count) => count + 1, true);
  return catchUp();
}

function Lines({ label, lines }: { label: string; lines: string[] }) {
  if (lines.length === 0) return null;
  return (
    <div>
      <p>{label}</p>
      <div className="restore-paths restore-lines mono">
        {lines
          .slice(0, shown)
          .map((line) => line.slice(0, longestLine))
          .join("\n")}
        {lines.length > shown && <div className="muted">{t("more", { n: lines.length - shown })}</div>}
      </div>
    </div>
  );
}

/** Shows what the revert of one hunk would do, and reports whether the person agrees. */
export function confirmHunk(path: string, removed: string[], restored: string[]): Promise<boolean> {
  const message = (
    <div className="vstack">
      <Lines label={t("linesGo", { path })} lines={removed} />
      <Lines label={t("linesReturn", { path })} lines={restored} />
      <p className="muted">{t("hunkReversible")}</p>
    </div>
  );
  return confirm({ title: t("hunkTitle"), message, action: t("revert") });
}
