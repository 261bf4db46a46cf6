import { expect, test } from "vitest";
import { isTerminalKey, isTypingKey, keyCaps, normalize, shortcutOf } from "./keys";

const press = (key: string, code: string, held = {}) =>
  shortcutOf({ key, code, ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, ...held });

test("Mod is Cmd on macOS and Ctrl elsewhere", () => {
  expect(normalize("Shift+Mod+P", false)).toBe(press("P", "KeyP", { ctrlKey: true, shiftKey: true }));
  expect(keyCaps(normalize("Mod+Shift+P", true), true)).toEqual(["⇧", "⌘", "P"]);
  expect(normalize("", false)).toBe("");
});

test.each([
  ["ctrl+alt+K", "Ctrl+Alt+K"],
  ["Shift + CONTROL + f5", "Ctrl+Shift+F5"],
  ["cmd+option+up", "Alt+Meta+ArrowUp"],
  ["ctrl++", "Ctrl+="],
  ["ctlr+K", ""],
  ["ctrl+k ctrl+s", ""],
  ["ctrl+", ""],
])("%s, written by hand, is %j", (written, keys) => expect(normalize(written, false)).toBe(keys));

test("a shortcut is the same on other keyboard layouts", () => {
  expect(press("ы", "KeyS", { ctrlKey: true })).toBe("Ctrl+S");
  expect(press("z", "KeyW", { ctrlKey: true })).toBe("Ctrl+Z");
  expect(press("~", "Backquote", { ctrlKey: true, shiftKey: true })).toBe("Ctrl+Shift+`");
  expect(press("Shift", "ShiftLeft", { shiftKey: true })).toBe("");
});

test("typing and the terminal keep the keys that they need", () => {
  expect(["A", "Shift+Enter", "F7", "Ctrl+K"].map(isTypingKey)).toEqual([true, true, false, false]);
  expect(["Ctrl+W", "F2", "Ctrl+Shift+P", "Meta+P", "Ctrl+`"].map(isTerminalKey)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
});
