import { ChevronDown, ChevronRight, X } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useMemo, useState } from "react";
import type { SearchHit } from "../../bridge/files";
import { type Found, request } from "../../shell/intents";
import { Badge, FileIcon, IconButton } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { useRows } from "../../ui/useRows";
import { t } from "./messages";
import { byFile, dismiss } from "./replace";
import { treeRowHeight } from "./TreeItem";

/** A file's heading, or with `hit`, one of its hits. */
type ResultRow = { path: string; all: SearchHit[]; hit?: SearchHit };

function foundOf(hit: SearchHit, all: SearchHit[]): Found {
  const [before, after] = [hit.before.replace(/^…/, ""), hit.after.replace(/…$/, "")];
  const twins = all.filter(
    (other) => other.match === hit.match && other.before === hit.before && other.after === hit.after,
  );
  return { before, match: hit.match, after, nth: twins.indexOf(hit), twins: twins.length };
}

function open(hit: SearchHit, all: SearchHit[], event: MouseEvent): void {
  const { path, line, column, match } = hit;
  const keepFocus = event.detail === 1;
  request("openFile", { path, line, column, length: match.length, found: foundOf(hit, all), keepFocus });
}

function stepThrough(event: KeyboardEvent<HTMLElement>): void {
  const row = event.currentTarget.parentElement;
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button")?.focus();
}

function Hit({ hit, replacing }: { hit: SearchHit; replacing: boolean }) {
  const lead = replacing ? 8 : 16;
  return (
    <>
      <span className="hit-line">{hit.line}</span>
      <span className="truncate">
        {hit.before.length > lead + 2 ? `…${hit.before.slice(-lead)}` : hit.before}
        {replacing ? <del>{hit.match}</del> : <mark>{hit.match}</mark>}
        {replacing && <ins>{hit.replaced.replaceAll("\n", "↵")}</ins>}
        {hit.after}
      </span>
    </>
  );
}

function Heading({ path, count, folded }: { path: string; count: number; folded: boolean }) {
  return (
    <>
      {folded ? <ChevronRight size={14} /> : <ChevronDown size={14} />}
      <FileIcon path={path} />
      <span className="truncate">{baseName(path)}</span>
      <span className="truncate spacer muted">{dirName(path)}</span>
      <Badge>{count}</Badge>
    </>
  );
}

export function SearchResults({ hits, replacing }: { hits: SearchHit[]; replacing: boolean }) {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(
    () =>
      [...byFile(hits)].flatMap(([path, all]): ResultRow[] => [
        { path, all },
        ...(folded.has(path) ? [] : all.map((hit) => ({ path, all, hit }))),
      ]),
    [hits, folded],
  );
  const { list, scroller, rowHeight } = useRows(rows.length, treeRowHeight);
  const toggle = (path: string) =>
    setFolded(new Set(folded.has(path) ? [...folded].filter((other) => other !== path) : [...folded, path]));
  return (
    <div ref={scroller} className="tree">
      <div className="virtual" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const { path, all, hit } = rows[index] as ResultRow;
          const leaveOut = () => dismiss(hit ? [hit] : all);
          const replaced = hit && replacing ? `\n${hit.before}${hit.replaced}${hit.after}` : "";
          return (
            <div key={index} className="tree-row result-row" style={{ top: start, height: rowHeight }}>
              <button
                type="button"
                className="result"
                title={hit ? `${path}:${hit.line}${replaced}` : path}
                aria-expanded={hit ? undefined : !folded.has(path)}
                onClick={(event) => (hit ? open(hit, all, event) : toggle(path))}
                onKeyDown={(event) => (event.key === "Delete" ? leaveOut() : stepThrough(event))}
              >
                {hit ? (
                  <Hit hit={hit} replacing={replacing} />
                ) : (
                  <Heading path={path} count={all.length} folded={folded.has(path)} />
                )}
              </button>
              <IconButton icon={X} label={t("leaveOut")} onClick={leaveOut} />
            </div>
          );
        })}
      </div>
    </div>
  );
}
