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

const mostTyped = 20;

/** What follows each @ of a text, without the punctuation around it. */
export const mentionsIn = (text: string): string[] =>
  [...text.matchAll(/(?<![\w.])@(?:\.\/)?([^\s@，。；：！？、）]+)/g)]
    .slice(0, mostTyped)
    .map(([, path = ""]) => path.replace(/(?::\d+)?[/.,;:!?)'"`]*$/, ""));
