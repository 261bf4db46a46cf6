export type Language = "en" | "zh-CN";

/** The shape that another language's file must have: the keys of the English one. */
export type Messages<English> = Record<keyof English, string>;

let current: Language = "en";

export function language(): Language {
  return current;
}

/** The language that a choice stands for. An empty choice follows the system. */
export function languageFor(choice: string): Language {
  return (choice || navigator.language).toLowerCase().startsWith("zh") ? "zh-CN" : "en";
}

/** The app draws itself anew when the language changes. */
export function setLanguage(next: Language): void {
  current = next;
}

/**
 * Returns a feature's `t`. In a message, `{name}` is a value, and `{name|file|files}` picks a word by that value.
 * Call `t` while rendering or acting, not at the top of a module, where the language is not yet known.
 */
export function translator<English extends Record<string, string>>(en: English, zhCN: Messages<English>) {
  return (key: keyof English, values: Record<string, string | number> = {}): string =>
    (current === "zh-CN" ? zhCN : (en as Messages<English>))[key].replace(
      /\{(\w+)(?:\|([^|}]*)\|([^}]*))?\}/g,
      (whole, name: string, one?: string, many?: string) => {
        const value = values[name];
        if (value === undefined) return whole;
        if (one !== undefined && many !== undefined) return value === 1 ? one : many;
        return typeof value === "number" ? value.toLocaleString(current) : value;
      },
    );
}
