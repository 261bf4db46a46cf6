import { type Restored, Runs } from "../../bridge/runs";
import { choose, toast } from "../../ui";
import { t } from "./messages";
import "./changes.css";

const shown = 8;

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

function Preview({ plan }: { plan: Restored }) {
  const paths = (removed: boolean) =>
    plan.files.filter(({ verb }) => (verb === "deleted") === removed).map((f) => f.path);
  return (
    <div className="vstack">
      <Paths label={t("willRestore")} paths={paths(false)} />
      <Paths label={t("willRemove")} paths={paths(true)} />
      <Paths label={t("willKeep")} paths={plan.kept} />
      <Paths label={t("uncovered")} paths={plan.uncovered} />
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
}

/** Shows what a restore would do, and does it if the person agrees. It reports whether they did. */
export async function restoreWithPreview({ run, step = 0, redo = false, paths = [] }: Restore): Promise<boolean> {
  const request = { run, step, redo, paths, force: false, preview: false };
  const plan = await Runs.Restore({ ...request, preview: true });
  if (plan.files.length + plan.kept.length + plan.uncovered.length === 0) {
    toast(t("nothingToRestore"));
    return false;
  }
  const kind = redo ? "redo" : paths.length > 0 ? "revert" : "undo";
  const choice = await choose({
    title: step > 0 ? t("stepTitle", { step }) : t(`${kind}Title`),
    message: <Preview plan={plan} />,
    choices: [
      ...(plan.kept.length > 0 ? [{ value: "force", label: t("force") }] : []),
      { value: kind, label: t(kind) },
    ],
  });
  if (choice) await Runs.Restore({ ...request, force: choice === "force" });
  return Boolean(choice);
}
