import { Check, ChevronDown, ChevronUp, FileQuestion, SquareArrowOutUpRight, Undo2 } from "lucide-react";
import { useCallback, useMemo, useState } from "react";
import { type ChangedFile, Runs } from "../../bridge/runs";
import { pathInCheckout, useSummary } from "../../run/store";
import { request } from "../../shell/intents";
import { codeSize, usePreferences } from "../../shell/preferences";
import { Badge, Button, Empty, ErrorState, IconButton, Loading, toastError, useLoad } from "../../ui";
import { DiffView, type Hunk } from "../../ui/DiffView";
import { linesOf, patched, transplant } from "./hunks";
import { t } from "./messages";
import { confirmHunk, restoreWithPreview } from "./restore";
import { fileKey, keep, keepHunk, revert, useKeptHunks } from "./review";

interface FileReviewProps {
  run: string;
  file: ChangedFile;
  kept: boolean;
  /** Set while a run holds the workspace. */
  busy: boolean;
}

/** One file's diff, to keep or revert whole or hunk by hunk. */
export function FileReview({ run, file, kept, busy }: FileReviewProps) {
  const { value, error, reload } = useLoad(useCallback(() => Runs.Compare(run, file.path), [run, file]));
  const [hunks, setHunks] = useState<Hunk[]>([]);
  const [line, setLine] = useState(0);
  const keptHunks = useKeptHunks(({ files }) => files[fileKey(run, file.path)]);
  const fontSize = usePreferences(codeSize);
  const findings = useSummary(run)?.findings;
  const notes = useMemo(
    () => findings?.filter((one) => one.file === file.path).map(({ line, problem }) => ({ line, text: problem })),
    [findings, file.path],
  );
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!value) return <Loading />;

  const before = kept ? value.before : (keptHunks ?? []).reduce(patched, value.before);
  const at = Math.max(
    hunks.findLastIndex(({ now }) => now.start <= line),
    0,
  );
  const hunk = hunks[at];
  const move = (by: number) => setLine(hunks.at((at + by) % hunks.length)?.now.start ?? 0);
  const keepCurrent = () => {
    if (hunks.length === 1) keep(run, [file]);
    else if (hunk) keepHunk(run, file.path, { replaced: hunk.before, lines: linesOf(value.now, hunk.now) });
  };
  const revertHunk = async ({ before: was, now }: Hunk) => {
    if (!(await confirmHunk(file.path, linesOf(value.now, now), linesOf(before, was)))) return;
    await Runs.Rewrite(run, file.path, transplant(before, was, value.now, now), value.hash).catch(toastError);
    reload();
  };
  const revertFile = () =>
    (kept ? restoreWithPreview({ run, paths: [file.path] }) : revert(run, [file.path])).catch(toastError);
  return (
    <div className="pane">
      <div className="changes-bar">
        <span className="truncate mono">{file.path}</span>
        {file.verb !== "deleted" && (
          <IconButton
            icon={SquareArrowOutUpRight}
            label={t("openFile")}
            onClick={() => request("openFile", { path: pathInCheckout(file.path), line: hunk?.now.start || undefined })}
          />
        )}
        <span className="spacer" />
        {kept ? (
          <Badge tone="success">{t("kept")}</Badge>
        ) : (
          <Button small onClick={() => keep(run, [file])}>
            {t("keepFile")}
          </Button>
        )}
        <Button small disabled={busy} onClick={revertFile}>
          {t("revertFile")}
        </Button>
      </div>
      {value.opaque ? (
        <Empty icon={FileQuestion} title={t("opaque")} hint={t("opaqueHint")} />
      ) : (
        <DiffView
          path={file.path}
          before={before}
          now={value.now}
          beforeName={t("before")}
          nowName={t("now")}
          fontSize={fontSize}
          current={hunk}
          notes={notes}
          onHunks={setHunks}
          onLine={setLine}
        />
      )}
      {hunk && !kept && file.verb === "modified" && (
        <div className="hunk-bar">
          <IconButton icon={ChevronUp} label={t("previous")} onClick={() => move(-1)} />
          <IconButton icon={ChevronDown} label={t("next")} onClick={() => move(1)} />
          <span>{t("hunk", { at: at + 1, n: hunks.length })}</span>
          <Button small icon={Check} onClick={keepCurrent}>
            {t("keepHunk")}
          </Button>
          <Button small icon={Undo2} disabled={busy} onClick={() => revertHunk(hunk)}>
            {t("revertHunk")}
          </Button>
        </div>
      )}
    </div>
  );
}
