import { RotateCcw, SearchX, X } from "lucide-react";
import { useEffect, useState } from "react";
import { type Command, conflictsOf, mayTake, shortcutFor, shortcutText, useCommands } from "../../shell/commands";
import { isEditingKey, shortcutOf } from "../../shell/keys";
import { setWindowPreferences, usePreferences } from "../../shell/preferences";
import { Shortcut } from "../../shell/Shortcut";
import { Button, confirm, Empty, IconButton, TextField, toast } from "../../ui";
import { isMac } from "../../ui/system";
import { t } from "./messages";

/** Binds a command; "" is no key, and undefined is the default. */
function bind(id: string, keys: string | undefined) {
  return setWindowPreferences(({ shortcuts }) => {
    const { [id]: _, ...others } = shortcuts ?? {};
    return { shortcuts: keys === undefined ? others : { ...others, [id]: keys } };
  });
}

const takesEditingKey = (command: Command, keys: string) => command.scope !== "explorer" && isEditingKey(keys, isMac);

async function bindPressed(command: Command, keys: string) {
  const question = { title: t("editingKeyTitle"), message: t("editingKey"), action: t("bindAnyway"), danger: true };
  if (!takesEditingKey(command, keys) || (await confirm(question))) await bind(command.id, keys);
}

async function resetAll() {
  if (await confirm({ title: t("resetAllTitle"), message: t("resetAllMessage"), action: t("resetAll") }))
    await setWindowPreferences({ shortcuts: {} });
}

function Binding({ command, written }: { command: Command; written?: string }) {
  const [recording, setRecording] = useState(false);
  useEffect(() => {
    if (!recording) return;
    const record = (event: KeyboardEvent) => {
      event.preventDefault();
      event.stopPropagation();
      const keys = shortcutOf(event);
      if (!keys) return;
      if (keys !== "Escape" && !mayTake(command, keys)) return toast(t("needsModifier"), { tone: "warning" });
      setRecording(false);
      if (keys !== "Escape") bindPressed(command, keys);
    };
    addEventListener("keydown", record, { capture: true });
    return () => removeEventListener("keydown", record, { capture: true });
  }, [recording, command]);
  const name = command.title();
  const bound = shortcutFor(command.id) !== "";
  const conflicts = conflictsOf(command).map((other) => other.title());
  return (
    <li>
      <div className="spacer">
        {name}
        {written && !bound && <p className="shortcut-conflict">{t("unusable", { keys: written })}</p>}
        {written && takesEditingKey(command, shortcutFor(command.id)) && (
          <p className="shortcut-conflict">{t("editingKey")}</p>
        )}
        {conflicts.length > 0 && <p className="shortcut-conflict">{t("conflict", { names: conflicts.join(", ") })}</p>}
      </div>
      <button
        type="button"
        className="shortcut-keys"
        aria-label={t("changeShortcut", { name })}
        aria-description={shortcutText(command.id)}
        aria-pressed={recording}
        onClick={(event) => {
          event.currentTarget.focus();
          setRecording(true);
        }}
        onBlur={() => setRecording(false)}
      >
        {recording ? t("pressKeys") : bound ? <Shortcut command={command.id} /> : t("notSet")}
      </button>
      <IconButton
        icon={RotateCcw}
        label={t("resetShortcut", { name })}
        disabled={written === undefined}
        onClick={() => bind(command.id, undefined)}
      />
      <IconButton
        icon={X}
        label={t("removeShortcut", { name })}
        disabled={!bound}
        onClick={() => bind(command.id, "")}
      />
    </li>
  );
}

export default function Shortcuts() {
  const [filter, setFilter] = useState("");
  const changed = usePreferences((preferences) => preferences.window.shortcuts) ?? {};
  const shown = useCommands((state) => state.commands).filter((command) =>
    `${command.title()} ${shortcutText(command.id)}`.toLowerCase().includes(filter.trim().toLowerCase()),
  );
  return (
    <>
      <div className="hstack">
        <TextField
          aria-label={t("filterShortcuts")}
          placeholder={t("filterShortcuts")}
          value={filter}
          onValue={setFilter}
        />
        <Button disabled={Object.keys(changed).length === 0} onClick={resetAll}>
          {t("resetAll")}
        </Button>
      </div>
      {shown.length === 0 && <Empty icon={SearchX} title={t("noCommands")} />}
      <ul className="shortcuts">
        {shown.map((command) => (
          <Binding key={command.id} command={command} written={changed[command.id]} />
        ))}
      </ul>
    </>
  );
}
