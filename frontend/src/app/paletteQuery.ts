export interface PaletteQuery {
  kind: "file" | "command" | "recent";
  text: string;
  line?: number;
  column?: number;
}

/** Reads what was typed: ">" starts a command, "#" a recent workspace, and a file's name may end in ":line:column". */
export function parseQuery(query: string): PaletteQuery {
  if (/^[>》]/.test(query)) return { kind: "command", text: query.slice(1).trim() };
  if (query.startsWith("#")) return { kind: "recent", text: query.slice(1).trim() };
  const [, text = "", line, column] =
    /^(.*?)(?::(\d*)(?::(\d*))?)?$/s.exec(query.trim().replace(/：(?=[\d:：]*$)/g, ":")) ?? [];
  return { kind: "file", text, line: Number(line) || undefined, column: Number(column) || undefined };
}
