import { Check, FileDiff, Play, Redo2, Share, Undo2, X } from "lucide-react";
import { type CheckResult, Runs, type Summary } from "../../bridge/runs";
import type { VerdictItem } from "../../run/state";
import { isGoing, lastRun, useBusy, useConversation, useSummary } from "../../run/store";
import { request } from "../../shell/intents";
import { Badge, Button, copyText, FileIcon, IconButton, Menu, say, toast, toastError } from "../../ui";
import { resume } from "./actions";
import { Fold } from "./Fold";
import { t } from "./messages";
import { Output } from "./Output";
import { lookOf } from "./status";

const shownFiles = 6;

/** The engine's reason, except where the card shows its details already. */
function explain({ status, standing, why, reason, awaits, files, changed }: Summary): string {
  if (standing === "undone" || standing === "partlyUndone") return t(`why_${standing}`);
  if (status === "verified" || status === "interrupted") return t(`why_${status}`);
  if (status === "done") return changed > 0 ? t("why_notVerified") : "";
  if (awaits === "tests" && files?.some(({ test }) => test)) return t("why_tests");
  return status === "paused" || status === "cancelled" ? "" : say(why, reason);
}

function Evidence({ id, check }: { id: string; check: CheckResult }) {
  const card = useConversation(({ items }) => items.findLast((item) => item.kind === "step" && item.seq === check.seq));
  const label = (
    <>
      <span className="step-mark" data-tone={check.ok ? "success" : "danger"}>
        {check.ok ? <Check size={13} /> : <X size={13} />}
      </span>
      <span className="truncate mono spacer">{check.command}</span>
      {check.originals && <Badge>{t("withOldTests")}</Badge>}
      {check.exit !== undefined && <span className="verdict-exit">{t("exitStatus", { n: check.exit })}</span>}
    </>
  );
  return (
    <Fold id={id} label={label}>
      <Output text={card?.kind === "step" ? (card.output ?? "") : ""} />
    </Fold>
  );
}

function Actions({ summary }: { summary: Summary }) {
  const { run, awaits, changed, redoable } = summary;
  const busy = useBusy();
  const isLast = useConversation((state) => lastRun(state)?.run === run);
  const resumable = isLast && summary.resumable && awaits !== "plan";
  const exports = [
    {
      label: t("exportEvidence"),
      run: () => Runs.Export(run).then((path) => path && toast(t("saved", { path })), toastError),
    },
    { label: t("copyEvidence"), run: () => Runs.Report(run).then(copyText, toastError) },
  ];
  return (
    <div className="verdict-actions">
      {resumable && awaits !== "tests" && (
        <Button small variant="primary" icon={Play} disabled={busy} onClick={() => resume(run)}>
          {t("resume")}
        </Button>
      )}
      {changed > 0 && (
        <>
          <Button small icon={FileDiff} onClick={() => request("openChanges", { run })}>
            {t("reviewChanges")}
          </Button>
          <Button small icon={Undo2} disabled={busy} onClick={() => request("restoreRun", { run })}>
            {t("undo")}
          </Button>
        </>
      )}
      {redoable && (
        <Button small icon={Redo2} disabled={busy} onClick={() => request("restoreRun", { run, redo: true })}>
          {t("redo")}
        </Button>
      )}
      {resumable && awaits === "tests" && (
        <Button small icon={Check} disabled={busy} onClick={() => resume(run, { allowTestEdits: true })}>
          {t("acceptTests")}
        </Button>
      )}
      <Menu items={exports} align="end">
        <IconButton icon={Share} label={t("evidence")} className="verdict-export" />
      </Menu>
    </div>
  );
}

/** How a run ended, with its evidence. */
export function Verdict({ item }: { item: VerdictItem }) {
  const summary = useSummary(item.run);
  if (item.superseded || !summary || isGoing(summary)) return <p className="note divider-note">{say(item.label)}</p>;
  const { run, checks = [], files = [], changed } = summary;
  const { label, tone, icon: Icon } = lookOf(summary);
  const why = explain(summary);
  return (
    <section className="verdict" data-tone={tone} aria-label={t("outcome")}>
      <h3>
        <Icon size={16} />
        {label}
      </h3>
      {why && <p className="selectable">{why}</p>}
      {checks.map((check) => (
        <Evidence key={check.seq} id={`${run} ${check.seq} evidence`} check={check} />
      ))}
      {files.slice(0, shownFiles).map(({ path, verb, test }) => (
        <button key={path} type="button" className="verdict-file" onClick={() => request("openChanges", { run, path })}>
          <FileIcon path={path} />
          <span className="truncate mono spacer" data-verb={verb}>
            {path}
          </span>
          {test && <Badge tone="warning">{t("test")}</Badge>}
        </button>
      ))}
      {changed > shownFiles && <p className="muted">{t("moreFiles", { n: changed - shownFiles })}</p>}
      <Actions summary={summary} />
    </section>
  );
}
