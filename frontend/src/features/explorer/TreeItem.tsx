import { ChevronDown, ChevronRight, CircleAlert, CornerDownRight, Sparkle } from "lucide-react";
import { type MouseEvent, memo, useEffect, useRef, useState } from "react";
import { type ChangeKind, type GitMark, markLetters } from "../../shell/intents";
import { FileIcon, TextField, toastError } from "../../ui";
import { zoomed } from "../../ui/appearance";
import { t } from "./messages";
import { finishNaming } from "./operations";
import type { Naming, TreeRow } from "./rows";
import { useExplorer } from "./tree";

export const treeRowHeight = 23;

function NameField({ naming, initial }: { naming: Naming; initial: string }) {
  const [name, setName] = useState(initial);
  const [refused, setRefused] = useState<string>();
  const field = useRef<HTMLInputElement>(null);
  const settled = useRef(false);
  useEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(0, initial.lastIndexOf(".") > 0 ? initial.lastIndexOf(".") : initial.length);
  }, [initial]);
  /** `byKey` is unset when the person has moved on, and the focus is theirs. */
  const close = (byKey: boolean) => {
    settled.current = true;
    if (useExplorer.getState().naming !== naming) return;
    // The row may be gone by now, and the focus with it.
    const held = document.activeElement === field.current || document.activeElement === document.body;
    useExplorer.setState({ naming: undefined, wantsFocus: byKey && held });
  };
  const commit = (byKey: boolean) => {
    if (settled.current) return;
    if (name.trim() === "" || name === initial) return close(byKey);
    settled.current = true;
    finishNaming(naming, name.trim(), !byKey).then(
      () => close(byKey),
      (error) => {
        toastError(error);
        settled.current = false;
        setRefused(name);
        if (document.activeElement !== field.current) close(false);
      },
    );
  };
  return (
    <TextField
      ref={field}
      aria-label={t("name")}
      aria-invalid={refused === name}
      value={name}
      onValue={setName}
      onEnter={() => commit(true)}
      onBlur={() => (refused === name ? close : commit)(false)}
      onKeyDown={(event) => event.key === "Escape" && close(true)}
    />
  );
}

interface Props {
  id: string;
  row: TreeRow;
  top: number;
  height: number;
  open: boolean;
  selected: boolean;
  cut: boolean;
  dropping: boolean;
  naming?: Naming;
  /** What the agent did to it, and how it differs from the last commit. */
  change?: ChangeKind | "inside";
  git?: GitMark | "inside";
  error?: string;
  onClick: (row: TreeRow, event: MouseEvent) => void;
}

const marks = { ...markLetters, inside: "•" };

export const TreeItem = memo(
  ({ id, row, top, height, open, selected, cut, dropping, naming, change, git, error, onClick }: Props) => (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the tree takes the keys for its rows
    // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names its active row
    <div
      id={id}
      className="tree-row"
      role="treeitem"
      aria-label={row.name || t("name")}
      aria-level={row.depth + 1}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={row.isDir ? open : undefined}
      aria-selected={selected}
      title={[row.path, change && t(change === "deleted" ? "removed" : change), git && t(`git_${git}`), error]
        .filter(Boolean)
        .join("\n")}
      data-path={row.placeholder ? undefined : row.path}
      data-dim={row.ignored || cut || undefined}
      data-drop={dropping || undefined}
      data-change={git ?? change}
      draggable={!naming}
      style={{ top, height }}
      onClick={(event) => !naming && onClick(row, event)}
    >
      <span className="tree-indent" style={{ width: zoomed(row.depth * 14) }} />
      {!row.isDir ? <FileIcon path={row.name} /> : open ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
      {naming ? <NameField naming={naming} initial={row.name} /> : <span className="truncate spacer">{row.name}</span>}
      {row.link && <CornerDownRight size={12} />}
      {error && <CircleAlert size={13} color="var(--danger)" />}
      {change && <Sparkle size={10} fill="currentColor" className="agent-mark" />}
      {(git ?? change) && <span className="tree-mark">{marks[git ?? change ?? "inside"]}</span>}
    </div>
  ),
);
