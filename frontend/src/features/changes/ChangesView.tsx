import { Check, FileDiff, FlaskConical } from "lucide-react";
import { useCallback, useState } from "react";
import { type ChangedFile, Runs } from "../../bridge/runs";
import { useBusy, useSummary } from "../../run/store";
import type { ChangeKind } from "../../shell/intents";
import { Button, Empty, ErrorState, FileIcon, Loading, toastError, useLoad } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { FileReview } from "./FileReview";
import { t } from "./messages";
import { useRestores } from "./restore";
import { keep, keyOf, revert, useKept } from "./review";
import "./changes.css";

/** Every file that a run changed, with the tests apart. */
export default function ChangesView({ run, first }: { run: string; first?: string }) {
  const revision = `${useSummary(run)?.revision} ${useRestores()}`;
  const { value: files, error, reload } = useLoad(useCallback(() => Runs.ChangedFiles(run), [run, revision]));
  const keptKeys = new Set(useKept((state) => state.kept));
  const busy = useBusy();
  const [chosen, setChosen] = useState(first);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!files) return <Loading />;

  const isKept = (file: ChangedFile) => keptKeys.has(keyOf(run, file));
  const [code, tests] = [files.filter((file) => !file.test), files.filter((file) => file.test)];
  const current = files.find(({ path }) => path === chosen) ?? code[0] ?? tests[0];
  if (!current) return <Empty icon={FileDiff} title={t("nothing")} hint={t("nothingHint")} />;
  const open = files.filter((file) => !isKept(file));
  const revertAll = () =>
    revert(
      run,
      open.map(({ path }) => path),
      open.length === files.length,
    );
  const row = (file: ChangedFile) => (
    <button
      key={file.path}
      type="button"
      className="changes-file"
      title={file.path}
      aria-current={file === current}
      onClick={() => setChosen(file.path)}
    >
      <FileIcon path={file.path} />
      <span className="truncate spacer">
        {baseName(file.path)} <span className="muted">{dirName(file.path)}</span>
      </span>
      {isKept(file) && <Check size={13} aria-label={t("kept")} />}
      <abbr data-verb={file.verb} title={t(file.verb as ChangeKind)}>
        {file.verb.charAt(0).toUpperCase()}
      </abbr>
    </button>
  );
  return (
    <div className="changes">
      <div className="changes-bar">
        <strong className="truncate">{t("summary", { n: files.length })}</strong>
        <span className="muted truncate spacer">{busy && t("busy")}</span>
        <Button small disabled={open.length === 0} onClick={() => keep(run, files)}>
          {t("keepAll")}
        </Button>
        <Button small disabled={busy || open.length === 0} onClick={() => revertAll().catch(toastError)}>
          {t("revertAll")}
        </Button>
      </div>
      <nav aria-label={t("files")}>
        {code.length > 0 && (
          <section aria-label={t("code")}>
            <h3>{t("code")}</h3>
            {code.map(row)}
          </section>
        )}
        {tests.length > 0 && (
          <section aria-label={t("tests")} className="changes-tests">
            <h3>
              <FlaskConical size={12} />
              {t("tests")}
            </h3>
            {tests.map(row)}
          </section>
        )}
      </nav>
      <FileReview key={current.path} run={run} file={current} kept={isKept(current)} busy={busy} />
    </div>
  );
}
