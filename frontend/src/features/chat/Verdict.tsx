import { Check, FileDiff, Play, Redo2, Share, Undo2, X } from "lucide-react";
import { type EventOf, Runs } from "../../bridge/runs";
import type { VerdictItem } from "../../run/state";
import { useActive, useConversation } from "../../run/store";
import { request } from "../../shell/intents";
import { Badge, Button, copyText, FileIcon, IconButton, Menu, say, toast, toastError } from "../../ui";
import { resume } from "./actions";
import { Fold } from "./Fold";
import { t } from "./messages";
import { Output } from "./Output";
import { lookOf } from "./status";

const shownFiles = 6;

/** The engine's reason, except where the card shows its details already. */
function explain({ status, reason, awaits, files }: EventOf<"run_finished">): string {
  if (status === "verified" || status === "interrupted") return t(`why_${status}`);
  if (status === "done") return files ? t("why_notVerified") : "";
  if (awaits === "plan" || (awaits === "tests" && files?.some(({ test }) => test))) return t(`why_${awaits}`);
  return status === "paused" || status === "cancelled" ? "" : say(undefined, reason);
}

function Evidence({ id, check }: { id: string; check: EventOf<"check_finished"> }) {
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
      <Output text={check.output} />
    </Fold>
  );
}

function Actions({ item: { run, event } }: { item: VerdictItem }) {
  const busy = useActive((state) => state.conversation !== "");
  const isLast = useConversation((state) => state.runs.at(-1)?.id === run);
  const undone = useConversation((state) => (state.runs.find(({ id }) => id === run)?.undone ?? 0) > 0);
  const resumable = isLast && event.status !== "verified" && event.status !== "done" && event.awaits !== "plan";
  const exports = [
    {
      label: t("exportEvidence"),
      run: () => Runs.Export(run).then((path) => path && toast(t("saved", { path })), toastError),
    },
    { label: t("copyEvidence"), run: () => Runs.Report(run).then(copyText, toastError) },
  ];
  return (
    <div className="verdict-actions">
      {resumable && event.awaits !== "tests" && (
        <Button small variant="primary" icon={Play} disabled={busy} onClick={() => resume(run)}>
          {t("resume")}
        </Button>
      )}
      {event.files && (
        <>
          <Button small icon={FileDiff} onClick={() => request("openChanges", { run })}>
            {t("reviewChanges")}
          </Button>
          <Button small icon={Undo2} disabled={busy} onClick={() => request("restoreRun", { run })}>
            {t("undo")}
          </Button>
        </>
      )}
      {undone && (
        <Button small icon={Redo2} disabled={busy} onClick={() => request("restoreRun", { run, redo: true })}>
          {t("redo")}
        </Button>
      )}
      {resumable && event.awaits === "tests" && (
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
  const { run, event, checks } = item;
  const { label, tone, icon: Icon } = lookOf(event.status, Boolean(event.files));
  if (item.superseded) return <p className="note divider-note">{label}</p>;
  const files = event.files ?? [];
  const why = explain(event);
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
      {files.length > shownFiles && <p className="muted">{t("moreFiles", { n: files.length - shownFiles })}</p>}
      <Actions item={item} />
    </section>
  );
}
