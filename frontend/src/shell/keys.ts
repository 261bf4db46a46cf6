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

/** One spelling for each combination, so that shortcuts can be compared. */
export function normalize(shortcut: string, mac: boolean): string {
  const parts = shortcut.split("+").map((part) => (part === "Mod" ? (mac ? "Meta" : "Ctrl") : part));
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
