/** The word at the caret that asks for suggestions: @ anywhere after a space, / only at the start. */
export interface Token {
  sign: "@" | "/";
  query: string;
  start: number;
  end: number;
}

export function tokenAt(text: string, caret: number): Token | undefined {
  const [, sign, query] = /(?:^(?=\/)|(?<![\w.])(?=@))([@/])([^\s@]*)$/.exec(text.slice(0, caret)) ?? [];
  if (query === undefined || (sign !== "@" && sign !== "/")) return undefined;
  return { sign, query, start: caret - query.length - 1, end: caret };
}

/** Splits "/name a=1 b="two words" the rest" into the name, its values and what is left. */
export function parseSlash(text: string): { name: string; values: Record<string, string>; rest: string } | undefined {
  const [, name, after = ""] = /^\/(\S+)\s*(.*)$/s.exec(text.trim()) ?? [];
  if (!name) return undefined;
  const values: Record<string, string> = {};
  const rest = after.replace(/(?<=^|\s)([\w-]+)=(?:"([^"]*)"|(\S*))/g, (_, key: string, quoted?: string, bare = "") => {
    values[key] = quoted ?? bare;
    return "";
  });
  return { name, values, rest: rest.trim() };
}
