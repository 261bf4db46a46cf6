import { ArrowDown, ArrowUp, Check, CloudUpload, GitBranch, GitBranchPlus, Maximize2, X } from "lucide-react";
import { useCallback, useEffect } from "react";
import { Git, type GitStatus } from "../../bridge/git";
import {
  Button,
  Empty,
  ErrorState,
  errorText,
  IconButton,
  Loading,
  Notice,
  Spinner,
  TextArea,
  useLoad,
} from "../../ui";
import { commit, push, setTyped, trust, useWork } from "./actions";
import { Dialogs } from "./dialogs";
import { FileList } from "./FileList";
import { t } from "./messages";
import { lookWhileShown, refresh, useGit } from "./status";
import "./git.css";

function BranchBar({ status: { branch, head, upstream, ahead, behind, trusted, operation } }: { status: GitStatus }) {
  const busy = useWork((work) => work.busy);
  const standing = upstream ? t("standing", { ahead, behind, upstream }) : t("unpublished");
  const name = branch || t("detached", { name: head.slice(0, 7) });
  return (
    <div className="git-branch">
      <GitBranch size={14} />
      <strong className="truncate" title={`${name}\n${standing}`}>
        {name}
      </strong>
      {ahead + behind > 0 && (
        <span className="git-standing" role="img" aria-label={standing} title={standing}>
          {ahead > 0 && (
            <>
              <ArrowUp size={12} />
              {ahead}
            </>
          )}
          {behind > 0 && (
            <>
              <ArrowDown size={12} />
              {behind}
            </>
          )}
        </span>
      )}
      <span className="spacer" />
      <IconButton
        icon={GitBranchPlus}
        label={t("newBranch")}
        disabled={!trusted || !!busy || !!operation}
        onClick={() => useWork.setState({ dialog: "branch" })}
      />
      <Button
        small
        icon={CloudUpload}
        title={standing}
        disabled={!trusted || !!busy || !branch || !head || (!!upstream && ahead === 0)}
        onClick={push}
      >
        {t("push")}
      </Button>
    </div>
  );
}

function CommitForm({ status }: { status: GitStatus }) {
  const { typed, busy } = useWork();
  const { files, operation } = status;
  const looks = useGit((git) => git.looks);
  const drafted = files.length > 0 || operation !== "";
  // A run can end, and a file can be edited again, with no change in the status.
  const draft = useLoad(useCallback(async () => (drafted ? Git.Draft() : ""), [drafted, looks])).value;
  const message = typed ?? draft ?? "";
  const all = files.length > 0 && !operation && !files.some((file) => file.staged);
  const hasWork = files.length > 0 || operation === "merge";
  const ready = hasWork && !busy && message.trim() !== "" && !files.some((file) => file.unstaged === "conflicted");
  return (
    <>
      <TextArea
        aria-label={t("message")}
        placeholder={t("message")}
        rows={message.includes("\n") ? 6 : 3}
        value={message}
        readOnly={busy === "committing"}
        onValue={(text) => setTyped(text || draft ? text : undefined)}
        onKeyDown={(event) =>
          event.key === "Enter" && (event.ctrlKey || event.metaKey) && ready && commit(message, all)
        }
      />
      {draft && message !== draft && (
        <Button small variant="ghost" onClick={() => setTyped(undefined)}>
          {t("useDraft")}
        </Button>
      )}
      <Button variant="primary" icon={Check} disabled={!ready} onClick={() => commit(message, all)}>
        {t(all ? "commitAll" : "commit")}
      </Button>
    </>
  );
}

/** What git is doing, or why it failed. */
function Progress() {
  const { busy, failure } = useWork();
  if (busy)
    return (
      <div className="hstack git-progress" role="status" data-brief={busy === "staging" || undefined}>
        <Spinner />
        <span className="truncate spacer">{t(busy)}</span>
        <Button small onClick={() => Git.Cancel()}>
          {t("cancel")}
        </Button>
      </div>
    );
  if (!failure) return null;
  return (
    <div className="git-failure" role="alert">
      <div className="hstack">
        <strong className="spacer">{t("failed")}</strong>
        <IconButton icon={Maximize2} label={t("enlarge")} onClick={() => useWork.setState({ dialog: "failure" })} />
        <IconButton icon={X} label={t("dismiss")} onClick={() => useWork.setState({ failure: undefined })} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div className="program-words mono selectable" tabIndex={0}>
        {errorText(failure)}
      </div>
    </div>
  );
}

function Repository() {
  const status = useGit((git) => git.status);
  const error = useGit((git) => git.error);
  if (error) return <ErrorState error={error} onRetry={refresh} />;
  if (!status) return <Loading />;
  if (status.absent?.code === "git.missing") return <Empty icon={GitBranch} title={t("noGit")} hint={t("noGitHint")} />;
  if (status.absent) return <Empty icon={GitBranch} title={t("noRepository")} hint={t("noRepositoryHint")} />;
  const { trusted, operation, branch } = status;
  return (
    <>
      <div className="git-top">
        <BranchBar status={status} />
        {operation && (
          <Notice tone="warning">{t(operation === "rebase" ? "midRebase" : "midOperation", { operation })}</Notice>
        )}
        {!operation && !branch && <Notice>{t("detachedHint")}</Notice>}
        {trusted ? (
          <CommitForm status={status} />
        ) : (
          <Notice
            actions={
              <Button small onClick={trust}>
                {t("trust")}
              </Button>
            }
          >
            {t("untrusted")}
          </Notice>
        )}
        <Progress />
      </div>
      <FileList status={status} />
    </>
  );
}

export default function GitView() {
  useEffect(lookWhileShown, []);
  return (
    <section className="git-view" aria-label="Git">
      <Repository />
      <Dialogs />
    </section>
  );
}
