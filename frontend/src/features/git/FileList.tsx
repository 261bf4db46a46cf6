import { CircleCheck, FileDiff, FolderGit2, Minus, Plus } from "lucide-react";
import { useMemo } from "react";
import type { GitFile, GitStatus } from "../../bridge/git";
import { type GitMark, markLetters, request } from "../../shell/intents";
import { makeRoom } from "../../shell/panels";
import { Boundary, Empty, FileIcon, IconButton } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { useRows } from "../../ui/useRows";
import { move, useWork } from "./actions";
import { FileChange } from "./FileChange";
import { t } from "./messages";

type Group = "conflicts" | "staged" | "unstaged";

/** A row with no file is the heading of its group. */
interface Row {
  group: Group;
  count: number;
  file?: GitFile;
}

function rowsOf(files: GitFile[]): Row[] {
  const groups: [Group, GitFile[]][] = [
    ["conflicts", files.filter(({ unstaged }) => unstaged === "conflicted")],
    ["staged", files.filter(({ staged }) => staged)],
    ["unstaged", files.filter(({ unstaged }) => unstaged && unstaged !== "conflicted")],
  ];
  return groups.flatMap(([group, members]) =>
    members.length > 0 ? [undefined, ...members].map((file) => ({ group, file, count: members.length })) : [],
  );
}

function show({ id, path, unstaged, submodule }: GitFile, staged: boolean): void {
  makeRoom();
  if (unstaged === "conflicted" && !submodule) {
    request("openFile", { path });
    return;
  }
  const content = (
    <Boundary>
      <FileChange key={`${id}${staged}`} id={id} path={path} staged={staged} />
    </Boundary>
  );
  request("openTab", { id: "git", title: t("diffTitle", { name: baseName(path) }), icon: FileDiff, content });
}

function RowContent({ row: { group, file, count }, trusted }: { row: Row; trusted: boolean }) {
  const busy = useWork((work) => !!work.busy);
  const staged = group === "staged";
  const button = (label: string) =>
    trusted && (
      <IconButton icon={staged ? Minus : Plus} label={label} disabled={busy} onClick={() => move(staged, file?.id)} />
    );
  if (!file)
    return (
      <>
        <h3 className="truncate spacer">
          {t(group)} <span className="muted">{count}</span>
        </h3>
        {group !== "conflicts" && button(t(staged ? "unstageAll" : "stageAll"))}
      </>
    );
  const { path, from } = file;
  const mark = (staged ? file.staged : file.unstaged) as GitMark;
  const label = t(mark, { path, from: from ?? "" });
  return (
    <>
      <button
        type="button"
        className="git-file"
        aria-label={label}
        title={label}
        data-mark={mark}
        onClick={() => show(file, staged)}
      >
        {file.submodule ? <FolderGit2 size={14} /> : <FileIcon path={path} />}
        <span className="truncate spacer">
          <span className="git-name">{baseName(path)}</span> <span className="muted">{dirName(path)}</span>
        </span>
        <b>{markLetters[mark]}</b>
      </button>
      {button(t(staged ? "unstage" : "stage", { path }))}
    </>
  );
}

export function FileList({ status: { files, unlisted, trusted, head } }: { status: GitStatus }) {
  const rows = useMemo(() => rowsOf(files), [files]);
  const { list, scroller, rowHeight } = useRows(rows.length, 24);
  return (
    <>
      <div ref={scroller} className="git-files">
        {rows.length === 0 && <Empty icon={CircleCheck} title={t(head ? "clean" : "noCommit")} />}
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index] as Row;
            return (
              <div key={`${row.group}${row.file?.id}`} className="git-row" style={{ top: start, height: rowHeight }}>
                <RowContent row={row} trusted={trusted} />
              </div>
            );
          })}
        </div>
      </div>
      {unlisted > 0 && <p className="git-unlisted muted">{t("unlisted", { n: unlisted })}</p>}
    </>
  );
}
