import { useVirtualizer } from "@tanstack/react-virtual";
import { CaseSensitive, ChevronDown, ChevronRight, Regex, Search, SearchX } from "lucide-react";
import { type KeyboardEvent, useMemo, useRef, useState } from "react";
import type { SearchHit } from "../../bridge/files";
import { request } from "../../shell/intents";
import { Badge, Empty, FileIcon, IconButton, Notice, Spinner, TextField } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { t } from "./messages";
import { setSearch, useSearch } from "./search";
import { rowHeight } from "./TreeItem";
import { useFocusRequest } from "./useFocusRequest";

type ResultRow = { path: string; count: number; hit?: SearchHit };

function groupByFile(hits: SearchHit[], folded: ReadonlySet<string>): ResultRow[] {
  const rows: ResultRow[] = [];
  let file: ResultRow | undefined;
  for (const hit of hits) {
    if (file?.path !== hit.path) {
      file = { path: hit.path, count: 0 };
      rows.push(file);
    }
    file.count++;
    if (!folded.has(hit.path)) rows.push({ path: hit.path, count: 0, hit });
  }
  return rows;
}

function stepThrough(event: KeyboardEvent<HTMLElement>) {
  const next = {
    ArrowDown: event.currentTarget.nextElementSibling,
    ArrowUp: event.currentTarget.previousElementSibling,
  }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}

function Results({ hits }: { hits: SearchHit[] }) {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => groupByFile(hits, folded), [hits, folded]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
  });
  const toggle = (path: string) =>
    setFolded(new Set(folded.has(path) ? [...folded].filter((other) => other !== path) : [...folded, path]));
  return (
    <div ref={scroller} className="tree">
      <div className="virtual" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const { path, count, hit } = rows[index] as ResultRow;
          const common = { className: "tree-row", style: { top: start, height: rowHeight }, onKeyDown: stepThrough };
          return hit ? (
            <button
              key={index}
              type="button"
              {...common}
              title={`${path}:${hit.line}`}
              onClick={(event) =>
                request("openFile", {
                  path,
                  line: hit.line,
                  column: hit.column,
                  length: hit.match.length,
                  keepFocus: event.detail === 1,
                })
              }
            >
              <span className="hit-line">{hit.line}</span>
              <span className="truncate">
                {hit.before.length > 18 ? `…${hit.before.slice(-16)}` : hit.before}
                <mark>{hit.match}</mark>
                {hit.after}
              </span>
            </button>
          ) : (
            <button
              key={index}
              type="button"
              {...common}
              title={path}
              aria-expanded={!folded.has(path)}
              onClick={() => toggle(path)}
            >
              {folded.has(path) ? <ChevronRight size={14} /> : <ChevronDown size={14} />}
              <FileIcon path={path} />
              <span className="truncate">{baseName(path)}</span>
              <span className="truncate spacer muted">{dirName(path)}</span>
              <Badge>{count}</Badge>
            </button>
          );
        })}
      </div>
    </div>
  );
}

export function SearchView() {
  const { pattern, globs, regexp, caseSensitive, running, result, error } = useSearch();
  const field = useRef<HTMLInputElement>(null);
  useFocusRequest(field);
  const hits = result?.hits ?? [];
  const files = new Set(hits.map((hit) => hit.path)).size;
  return (
    <>
      <div className="search-form">
        <div className="search-pattern">
          <TextField
            ref={field}
            aria-label={t("searchFor")}
            placeholder={t("searchFor")}
            value={pattern}
            onValue={(pattern) => setSearch({ pattern })}
            onEnter={() => setSearch({})}
          />
          <IconButton
            icon={CaseSensitive}
            label={t("matchCase")}
            pressed={caseSensitive}
            onClick={() => setSearch({ caseSensitive: !caseSensitive })}
          />
          <IconButton
            icon={Regex}
            label={t("useRegexp")}
            pressed={regexp}
            onClick={() => setSearch({ regexp: !regexp })}
          />
        </div>
        <TextField
          aria-label={t("globs")}
          placeholder={t("globsHint")}
          value={globs}
          onValue={(globs) => setSearch({ globs })}
        />
        {error && <Notice tone="danger">{error}</Notice>}
        <p className="hstack muted" role="status">
          {running && <Spinner size={12} />}
          {hits.length > 0 && t(result?.capped ? "foundCapped" : "found", { hits: hits.length, files })}
        </p>
      </div>
      {hits.length > 0 && <Results hits={hits} />}
      {!running && result && hits.length === 0 && (
        <Empty icon={SearchX} title={t("nothingFound")} hint={t("searchHint")} />
      )}
      {!running && !result && !error && <Empty icon={Search} title={t("searchFiles")} hint={t("searchHint")} />}
    </>
  );
}
