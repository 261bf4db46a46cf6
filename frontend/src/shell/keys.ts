// A shortcut is written like "Mod+Shift+P". Mod is Cmd on macOS and Ctrl elsewhere; Ctrl is Ctrl everywhere.

type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const modifiers = ["Ctrl", "Alt", "Shift", "Meta"];

const punctuation: Record<string, string> = {
  Backquote: "`",
  Minus: "-",
  Equal: "=",
  BracketLeft: "[",
  BracketRight: "]",
  Backslash: "\\",
  Semicolon: ";",
  Quote: "'",
  Comma: ",",
  Period: ".",
  Slash: "/",
  Space: "Space",
  Tab: "Tab",
  NumpadAdd: "=",
};

const arrows = ["Up", "Down", "Left", "Right"];

/** What people write by hand, in lower case, where that is more than the key's own name. */
const spellings = new Map([
  ...["cmd", "command", "super", "win"].map((name) => [name, "Meta"] as const),
  ...arrows.flatMap((way) => [way, `Arrow${way}`].map((name) => [name.toLowerCase(), `Arrow${way}`] as const)),
  ...Object.entries({ control: "Ctrl", option: "Alt", opt: "Alt", esc: "Escape", del: "Delete", return: "Enter" }),
  ...Object.entries({ pageup: "PageUp", pagedown: "PageDown", plus: "=" }),
]);

/** One spelling for each combination, so that shortcuts can be compared. What cannot be read is "", which is no key. */
export function normalize(shortcut: string, mac: boolean): string {
  const written = shortcut
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\+\s*\+\s*$/, "+plus");
  const parts = written.split("+").map((part) => {
    const name = part.trim();
    if (name === "mod") return mac ? "Meta" : "Ctrl";
    return spellings.get(name) ?? name.charAt(0).toUpperCase() + name.slice(1);
  });
  const isKey = (part: string) => !modifiers.includes(part);
  if (parts.findIndex(isKey) !== parts.length - 1 || !/^(\S|\w+)$/.test(parts.at(-1) ?? "")) return "";
  return [...modifiers.filter((modifier) => parts.includes(modifier)), parts.at(-1)].join("+");
}

/** The shortcut that a key press spells, or "" for a lone modifier. Letters follow the layout, if it is a Latin one. */
export function shortcutOf(event: KeyPress): string {
  if (["Control", "Alt", "AltGraph", "Shift", "Meta", "CapsLock"].includes(event.key)) return "";
  const key = /^[a-z]$/i.test(event.key)
    ? event.key.toUpperCase()
    : (/^(?:Key|Digit)(.)$/.exec(event.code)?.[1] ?? punctuation[event.code] ?? event.key.replace("+", "="));
  const held = [event.ctrlKey, event.altKey, event.shiftKey, event.metaKey];
  return [...modifiers.filter((_, index) => held[index]), key].join("+");
}

/** Whether a shortcut would also type or move, and so cannot be taken from text fields. */
export const isTypingKey = (shortcut: string) => !/Ctrl\+|Alt\+|Meta\+|(^|\+)F\d+$/.test(shortcut);

/** Whether every text field has a use for it: copy, cut, paste, select all, undo or redo. */
export const isEditingKey = (shortcut: string, mac: boolean) =>
  ["A", "C", "V", "X", "Y", "Z", "Shift+Z"].some((key) => normalize(`Mod+${key}`, mac) === shortcut);

/** Whether shells and editors in a terminal need the key: Ctrl or Alt with a letter, or no modifier at all. */
export const isTerminalKey = (shortcut: string) =>
  /^(Ctrl|Alt)\+[A-Z[\]\\]$/.test(shortcut) || !/Ctrl|Alt|Meta/.test(shortcut);

/** The caps to show for a normalized shortcut. */
export function keyCaps(shortcut: string, mac: boolean): string[] {
  const names: Record<string, string> = {
    ArrowUp: "↑",
    ArrowDown: "↓",
    ArrowLeft: "←",
    ArrowRight: "→",
    Escape: "Esc",
    ...(mac ? { Ctrl: "⌃", Alt: "⌥", Shift: "⇧", Meta: "⌘", Backspace: "⌫" } : { Meta: "Super" }),
  };
  return shortcut ? shortcut.split("+").map((part) => names[part] ?? part) : [];
}
