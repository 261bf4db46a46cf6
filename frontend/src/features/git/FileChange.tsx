import { CircleCheck, FileQuestion, SquareArrowOutUpRight } from "lucide-react";
import { useCallback } from "react";
import { Git } from "../../bridge/git";
import { request } from "../../shell/intents";
import { codeSize, usePreferences } from "../../shell/preferences";
import { Badge, Button, Empty, ErrorState, IconButton, Loading, useLoad } from "../../ui";
import { DiffView } from "../../ui/DiffView";
import { move, useWork } from "./actions";
import { t } from "./messages";
import { useGit } from "./status";

function Sides({ id, path, staged }: { id: string; path: string; staged: boolean }) {
  const looks = useGit((git) => git.looks);
  // The file is read again with each look at the status.
  const { value, error, reload } = useLoad(useCallback(() => Git.Diff(id, staged), [id, staged, looks]));
  const fontSize = usePreferences(codeSize);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!value) return <Loading />;
  if (value.opaque) return <Empty icon={FileQuestion} title={t(value.opaque === "large" ? "large" : "binary")} />;
  if (value.before === value.after) return <Empty icon={FileQuestion} title={t("sameText")} hint={t("sameTextHint")} />;
  return (
    <DiffView
      path={path}
      before={value.before}
      now={value.after}
      beforeName={t("before")}
      nowName={t("after")}
      fontSize={fontSize}
      reveal
    />
  );
}

/** One file's diff. It follows the file to the other side when that is staged or unstaged. */
export function FileChange({ id, path, staged: asked }: { id: string; path: string; staged: boolean }) {
  const status = useGit((git) => git.status);
  const busy = useWork((work) => !!work.busy);
  const entries = status?.files.filter((file) => file.id === id) ?? [];
  if (entries.length === 0) return <Empty icon={CircleCheck} title={t("unchanged", { path })} />;
  const staged = entries.some((file) => (asked ? file.staged : file.unstaged)) ? asked : !asked;
  const isThere = entries.some((file) => !file.submodule && (file.unstaged || file.staged) !== "deleted");
  return (
    <div className="pane">
      <div className="git-bar">
        <span className="truncate mono">{path}</span>
        {isThere && (
          <IconButton
            icon={SquareArrowOutUpRight}
            label={t("openFile")}
            onClick={() => request("openFile", { path })}
          />
        )}
        <span className="spacer" />
        <Badge>{t(staged ? "staged" : "unstaged")}</Badge>
        <Button small disabled={busy || !status?.trusted} onClick={() => move(staged, id)}>
          {t(staged ? "unstageThis" : "stageThis")}
        </Button>
      </div>
      <Sides key={String(staged)} id={id} path={path} staged={staged} />
    </div>
  );
}
