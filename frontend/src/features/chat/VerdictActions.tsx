import { Check, FileDiff, Play, Redo2, Repeat, Share, Undo2, X } from "lucide-react";
import { Runs, type Summary } from "../../bridge/runs";
import { LandActions } from "../../run/LandActions";
import { isApart, lastRun, useBusy, useConversation } from "../../run/store";
import { request } from "../../shell/intents";
import { Button, copyText, IconButton, Menu, toast, toastError } from "../../ui";
import { acceptFindings, reject, resume } from "./actions";
import { t } from "./messages";

/** The ways to go on with a run, by what it waits for. A plan has its own form. */
function WaysOn({ summary, busy }: { summary: Summary; busy: boolean }) {
  if (summary.awaits === "plan") return null;
  const { run, findings, standing } = summary;
  const awaits = standing === "undone" ? undefined : summary.awaits; // no work is left to accept
  if (awaits === "tests") {
    return (
      <>
        <Button small icon={Check} disabled={busy} onClick={() => resume(run, { allowTestEdits: true })}>
          {t("acceptTests")}
        </Button>
        <Button small icon={X} disabled={busy} onClick={() => reject(run)}>
          {t("rejectTests")}
        </Button>
      </>
    );
  }
  if (awaits === "findings") {
    return (
      <>
        <Button small variant="primary" icon={Play} disabled={busy} onClick={() => resume(run)}>
          {t(findings ? "sendBack" : "reviewAgain")}
        </Button>
        <Button small icon={Check} disabled={busy} onClick={() => acceptFindings(run)}>
          {t("acceptFindings")}
        </Button>
      </>
    );
  }
  const old = awaits === "failures";
  return (
    <Button
      small
      variant="primary"
      icon={old ? Check : Play}
      disabled={busy}
      onClick={() => resume(run, old ? { allowOldFailures: true } : {})}
    >
      {t(old ? "acceptOld" : "resume")}
    </Button>
  );
}

export function VerdictActions({ summary }: { summary: Summary }) {
  const { run, changed, redoable, resumable, checkout, fate, role } = summary;
  const undoable = !checkout || isApart(summary) || fate?.fate === "landed";
  const busy = useBusy();
  const isLast = useConversation((state) => lastRun(state)?.run === run);
  const exports = [
    {
      label: t("exportEvidence"),
      run: () => Runs.Export(run).then((path) => path && toast(t("saved", { path })), toastError),
    },
    { label: t("copyEvidence"), run: () => Runs.Report(run).then(copyText, toastError) },
  ];
  return (
    <div className="verdict-actions">
      {isLast && resumable && <WaysOn summary={summary} busy={busy} />}
      {isLast && isApart(summary) && <LandActions run={summary} />}
      {changed > 0 && (
        <Button small icon={FileDiff} onClick={() => request("openChanges", { run })}>
          {t("reviewChanges")}
        </Button>
      )}
      {changed > 0 && undoable && !(isLast && isApart(summary)) && (
        <Button small icon={Undo2} disabled={busy} onClick={() => request("restoreRun", { run })}>
          {t("undo")}
        </Button>
      )}
      {redoable && (undoable || fate?.fate === "unlanded") && (
        <Button small icon={Redo2} disabled={busy} onClick={() => request("restoreRun", { run, redo: true })}>
          {t("redo")}
        </Button>
      )}
      <span className="verdict-export hstack">
        {!role && !summary.loop && summary.writes && (
          <IconButton icon={Repeat} label={t("makeLoop")} onClick={() => request("makeLoop", { run })} />
        )}
        <Menu items={exports} align="end">
          <IconButton icon={Share} label={t("evidence")} />
        </Menu>
      </span>
    </div>
  );
}
