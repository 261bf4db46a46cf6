import { CaseSensitive, Regex, Replace, Search, SearchX } from "lucide-react";
import { type KeyboardEvent, type Ref, useRef } from "react";
import { runCommand, shortcutText } from "../../shell/commands";
import { Button, Empty, IconButton, Notice, Spinner, TextField } from "../../ui";
import { t } from "./messages";
import { canReplace } from "./replace";
import { SearchResults } from "./SearchResults";
import { setSearch, useSearch } from "./search";
import { useFocusRequest } from "./useFocusRequest";

/** Down goes from a field to the results. */
function toResults(event: KeyboardEvent): void {
  if (event.key !== "ArrowDown") return;
  event.preventDefault();
  document.querySelector<HTMLElement>(".result-row .result")?.focus();
}

function ReplaceLine({ field }: { field: Ref<HTMLInputElement> }) {
  const { replacement, regexp } = useSearch();
  return (
    <div className="search-line">
      <TextField
        ref={field}
        onKeyDown={toResults}
        aria-label={t("replaceWith")}
        placeholder={t(regexp ? "replaceWithGroups" : "replaceWith")}
        value={replacement}
        onValue={(replacement) => setSearch({ replacement })}
      />
      <Button
        title={shortcutText("explorer.replaceAll")}
        disabled={!canReplace()}
        onClick={() => runCommand("explorer.replaceAll")}
      >
        {t("replaceAll")}
      </Button>
    </div>
  );
}

export function SearchView() {
  const { pattern, globs, regexp, caseSensitive, running, result, error, replacing, replaced } = useSearch();
  const field = useRef<HTMLInputElement>(null);
  const replacement = useRef<HTMLInputElement>(null);
  useFocusRequest(field);
  // The switches between the two fields are reached from the second.
  const leave = (event: KeyboardEvent) => {
    if (event.key !== "Tab" || event.shiftKey || !replacement.current) return toResults(event);
    event.preventDefault();
    replacement.current.focus();
    replacement.current.select();
  };
  const hits = result?.hits ?? [];
  const files = new Set(hits.map((hit) => hit.path)).size;
  return (
    <>
      <div className="search-form">
        <div className="search-line">
          <div className="search-pattern">
            <TextField
              ref={field}
              aria-label={t("searchFor")}
              placeholder={t("searchFor")}
              value={pattern}
              onValue={(pattern) => setSearch({ pattern })}
              onEnter={() => setSearch({})}
              onKeyDown={leave}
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
          <IconButton
            icon={Replace}
            label={t("replace")}
            pressed={replacing}
            onClick={() => useSearch.setState({ replacing: !replacing })}
          />
        </div>
        {replacing && <ReplaceLine field={replacement} />}
        <TextField
          aria-label={t("globs")}
          placeholder={t("globsHint")}
          value={globs}
          onValue={(globs) => setSearch({ globs })}
        />
        {error && <Notice tone="danger">{error}</Notice>}
        {replaced && (
          <Notice
            tone="success"
            actions={
              <Button small onClick={() => runCommand("explorer.undoReplace")}>
                {t("undo")}
              </Button>
            }
          >
            {t("replaced", replaced)}
          </Notice>
        )}
        <p className="hstack muted" role="status">
          {running && <Spinner size={12} />}
          {hits.length > 0 &&
            t(!result?.capped ? "found" : replacing ? "tooManyToReplace" : "foundCapped", { hits: hits.length, files })}
        </p>
      </div>
      {hits.length > 0 && <SearchResults hits={hits} replacing={replacing} />}
      {!running && result && hits.length === 0 && (
        <Empty icon={SearchX} title={t("nothingFound")} hint={t("searchHint")} />
      )}
      {!running && !result && !error && <Empty icon={Search} title={t("searchFiles")} hint={t("searchHint")} />}
    </>
  );
}
