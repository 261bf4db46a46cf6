import { Command as List } from "cmdk";
import { Folder } from "lucide-react";
import { useCallback, useState } from "react";
import { Files } from "../bridge/files";
import { isEnabled, runCommand, useCommands } from "../shell/commands";
import { request, useActiveFile } from "../shell/intents";
import { Shortcut } from "../shell/Shortcut";
import { homePath, workbench } from "../shell/workbench";
import { errorText, FileIcon, Modal, useLoad } from "../ui";
import { isComposing } from "../ui/ime";
import { baseName, dirName } from "../ui/paths";
import { openWorkspace } from "./lifecycle";
import { t } from "./messages";
import { type PaletteQuery, parseQuery } from "./paletteQuery";

interface Choice {
  key: string;
  label: string;
  detail?: string;
  kind: PaletteQuery["kind"];
  run: () => unknown;
}

const holdsAll = (text: string, words: string) =>
  words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

async function choicesFor({ kind, text, line, column }: PaletteQuery): Promise<Choice[]> {
  if (kind === "command") {
    return useCommands
      .getState()
      .commands.filter((command) => isEnabled(command) && holdsAll(`${command.title()} ${command.id}`, text))
      .map(({ id, title }) => ({ kind, key: id, label: title(), run: () => runCommand(id) }))
      .sort((a, b) => Number(holdsAll(b.label, text)) - Number(holdsAll(a.label, text)));
  }
  if (kind === "recent" || !workbench.root) {
    return workbench.recent
      .filter((root) => root !== workbench.root && holdsAll(root, text))
      .map((root) => ({
        kind: "recent",
        key: root,
        label: baseName(root),
        detail: homePath(root),
        run: () => openWorkspace(root),
      }));
  }
  const active = useActiveFile.getState().file;
  const paths = line && !text && active ? [active.path] : (await Files.Find(text, false, 60)).map(({ path }) => path);
  return paths.map((path) => ({
    kind,
    key: path,
    label: baseName(path),
    detail: dirName(path),
    run: () => request("openFile", { path, line, column }),
  }));
}

/** Quick open, and after ">" the command palette. */
export function Palette({ initial, onClose }: { initial: string; onClose: () => void }) {
  const [query, setQuery] = useState(initial);
  const [selected, setSelected] = useState("");
  const load = useCallback(async () => ({ query, choices: await choicesFor(parseQuery(query)) }), [query]);
  const { value, error } = useLoad(load);
  const choices = value?.choices ?? [];
  const pick = (choice?: Choice) => {
    if (!choice) return;
    onClose();
    setTimeout(choice.run, 10); // after the focus has gone back, so that the command can move it
  };
  return (
    <Modal title={t("palette")} className="palette" width={600} onClose={onClose}>
      <List
        label={t("palette")}
        shouldFilter={false}
        loop
        vimBindings={false}
        value={choices.some(({ key }) => key === selected) ? selected : (choices[0]?.key ?? "")}
        onValueChange={setSelected}
      >
        <List.Input
          data-autofocus
          placeholder={t("paletteHint")}
          spellCheck={false}
          value={query}
          onFocus={(event) => event.target.setSelectionRange(query.length, query.length)}
          onValueChange={(text) => {
            setQuery(text);
            setSelected("");
          }}
          onKeyDown={(event) => {
            if (isComposing(event.nativeEvent)) event.stopPropagation();
            else if (event.key === "Enter" && value?.query !== query) {
              // Enter came before the results did; the list on show is for an older query.
              event.preventDefault();
              load().then(
                (fresh) => pick(fresh.choices[0]),
                () => {},
              );
            }
          }}
        />
        <List.List label={t("results")} hidden={choices.length === 0}>
          {choices.map((choice) => (
            <List.Item key={choice.key} value={choice.key} onSelect={() => pick(choice)}>
              {choice.kind === "file" && <FileIcon path={choice.key} />}
              {choice.kind === "recent" && <Folder size={14} />}
              <span className="truncate">{choice.label}</span>
              <span className="muted truncate spacer">{choice.detail}</span>
              {choice.kind === "command" && <Shortcut command={choice.key} />}
            </List.Item>
          ))}
        </List.List>
        {choices.length === 0 && (
          <p className="muted" role="status">
            {error ? errorText(error) : t(value ? "noResults" : "searching")}
          </p>
        )}
      </List>
    </Modal>
  );
}
