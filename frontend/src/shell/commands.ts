import { create } from "zustand";
import { type MenuItem, toastError } from "../ui";
import { isComposing } from "../ui/ime";
import { isMac } from "../ui/system";
import { isTerminalKey, isTypingKey, keyCaps, normalize, shortcutOf } from "./keys";
import { usePreferences } from "./preferences";

/** Something the person can do from the palette or by a shortcut. */
export interface Command {
  id: string;
  title: () => string;
  run: () => unknown;
  /** The default shortcut, such as "Mod+Shift+P". */
  keys?: string;
  /** The shortcut works only while the focus is in the element with this `data-scope`. */
  scope?: string;
  when?: () => boolean;
}

export const useCommands = create<{ commands: Command[] }>(() => ({ commands: [] }));

/** Adds commands, and returns the function that removes them. */
export function registerCommands(added: Command[]): () => void {
  const others = (all: Command[]) => all.filter((command) => !added.some(({ id }) => id === command.id));
  useCommands.setState(({ commands }) => ({ commands: [...others(commands), ...added] }));
  return () =>
    useCommands.setState(({ commands }) => ({ commands: commands.filter((command) => !added.includes(command)) }));
}

const find = (id: string) => useCommands.getState().commands.find((command) => command.id === id);

export const isEnabled = (command: Command) => command.when?.() ?? true;

export async function runCommand(id: string): Promise<void> {
  const command = find(id);
  try {
    if (command && isEnabled(command)) await command.run();
  } catch (error) {
    toastError(error);
  }
}

/** Only the explorer, where nothing is typed, can have keys that type. */
export const mayTake = (command: Command | undefined, keys: string) =>
  command?.scope === "explorer" || !isTypingKey(keys);

/** The shortcut in force, normalized; "" for none. */
export function shortcutFor(id: string): string {
  const chosen = usePreferences.getState().window.shortcuts?.[id];
  const keys = normalize(chosen ?? find(id)?.keys ?? "", isMac);
  return chosen && !mayTake(find(id), keys) ? "" : keys;
}

export const shortcutText = (id: string) => keyCaps(shortcutFor(id), isMac).join(isMac ? "" : "+");

/** The other commands that answer to the same keys in the same place. */
export function conflictsOf(command: Command): Command[] {
  const keys = shortcutFor(command.id);
  return useCommands
    .getState()
    .commands.filter(
      (other) => keys && other !== command && other.scope === command.scope && shortcutFor(other.id) === keys,
    );
}

/** A menu's entry for a command, with its shortcut. */
export function commandItem(id: string, label: string, danger?: boolean): MenuItem {
  const command = find(id);
  return {
    label,
    danger,
    hint: shortcutText(id),
    disabled: !command || !isEnabled(command),
    run: () => runCommand(id),
  };
}

/** A menu's entry for another feature's command, under its own title, if it can be used now. */
export function offeredItem(id: string): MenuItem {
  const command = find(id);
  return command !== undefined && isEnabled(command) && commandItem(id, command.title());
}

export function listenForShortcuts(): void {
  addEventListener(
    "keydown",
    (event) => {
      const keys = shortcutOf(event);
      if (
        !keys ||
        isComposing(event) ||
        event.getModifierState("AltGraph") ||
        document.querySelector("[aria-modal=true]")
      )
        return;
      const target = event.target as Element;
      // A field keeps its keys from the scope around it, unless it names one itself.
      const scope = (target.matches("input") ? target : target.closest("[data-scope]"))?.getAttribute("data-scope");
      const forShell = target.closest(".xterm") !== null && isTerminalKey(keys);
      const fitting = useCommands
        .getState()
        .commands.filter((command) => shortcutFor(command.id) === keys && isEnabled(command));
      const command =
        fitting.find((candidate) => scope && candidate.scope === scope) ??
        fitting.find((candidate) => !candidate.scope && !forShell);
      if (!command) return;
      event.preventDefault();
      event.stopPropagation();
      runCommand(command.id);
    },
    { capture: true },
  );
}
