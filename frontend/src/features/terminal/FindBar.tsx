import { ArrowDown, ArrowUp, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { IconButton, TextField } from "../../ui";
import { colour } from "../../ui/appearance";
import { t } from "./messages";
import type { Screen } from "./Screen";
import { useTerminals } from "./terminals";

const marks = () => ({
  matchBackground: colour("selection"),
  activeMatchBackground: colour("found"),
  matchOverviewRuler: colour("selection"),
  activeMatchColorOverviewRuler: colour("accent"),
});

export function FindBar({ screen: { search } }: { screen: Screen }) {
  const [text, setText] = useState("");
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 });
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    field.current?.focus();
    const listener = search.onDidChangeResults(setFound);
    return () => {
      listener.dispose();
      search.clearDecorations();
    };
  }, [search]);
  const close = () => useTerminals.setState({ searching: false, wantsFocus: true });
  const next = () => search.findNext(text, { decorations: marks() });
  const previous = () => search.findPrevious(text, { decorations: marks() });
  return (
    <div className="find-bar">
      <TextField
        ref={field}
        data-scope="terminal"
        aria-label={t("find")}
        placeholder={t("find")}
        value={text}
        onValue={(value) => {
          setText(value);
          search.findNext(value, { decorations: marks(), incremental: true });
        }}
        onEnter={next}
        onKeyDown={({ key, shiftKey }) => (key === "Escape" ? close() : key === "Enter" && shiftKey && previous())}
      />
      <span className="muted" role="status">
        {text && `${found.resultIndex + 1}/${found.resultCount}`}
      </span>
      <IconButton icon={ArrowUp} label={t("previousMatch")} onClick={previous} />
      <IconButton icon={ArrowDown} label={t("nextMatch")} onClick={next} />
      <IconButton icon={X} label={t("closeFind")} onClick={close} />
    </div>
  );
}
