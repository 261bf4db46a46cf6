/** A stretch of text that may name a file, and a place in it. */
export interface Mention {
  start: number;
  end: number;
  name: string;
  line?: number;
  column?: number;
}

/** How many mentions of one text are looked up. */
const mostMentions = 500;
const longestPath = 400;

/** The ways to cut a name out of a text, the most generous first. Chinese puts no space around one. */
const names = [
  /(?<quote>["'`])(?<name>[^"'`\n]+)\k<quote>/gu,
  /(?<name>(?:\b[A-Za-z]:(?=[\\/]))?[\p{L}\p{M}\p{N}_@~+./\\[\]-]+)/gu,
  /(?<name>[\w@~+./\\-]+)/g,
];

/** As compilers, GitHub, TypeScript and Python write a place. */
const place = /^(?::(\d+)(?::(\d+))?|#L(\d+)(?:C(\d+))?|\((\d+)(?:, ?(\d+))?\)|", line (\d+))/;

function mentionAt(text: string, start: number, name: string): Mention {
  const end = start + name.length;
  const [suffix = "", ...numbers] = place.exec(text.slice(end, end + 30)) ?? [];
  const [line, column] = numbers.filter(Boolean).map(Number);
  return { start, end: end + suffix.length, name, line, column };
}

const isLikely = ({ name, line }: Mention) =>
  name.length <= longestPath && /\p{L}/u.test(name) && (line !== undefined || /[\\/]|\.\w+$/.test(name));

/** Reads a whole text, such as a link's address, as one name and place. */
export function wholeMention(text: string): Mention {
  return { ...mentionAt(text, 0, text.replace(/(?::\d|#).*/s, "")), end: text.length };
}

/** Everything in a text that looks like a path. They may overlap: only the disk can tell which is meant. */
export function findMentions(text: string): Mention[] {
  const bare = text.replace(/\b[a-z]{2,10}:\/\/\S+/gi, (address) => " ".repeat(address.length));
  const found = new Map<string, Mention>();
  const add = (mention: Mention) => isLikely(mention) && found.set(`${mention.start} ${mention.name}`, mention);
  if (/^[^\n#:]+\.\w+(:\d+){0,2}$/.test(bare)) add(wholeMention(bare));
  for (const pattern of names) {
    for (const { index, groups: { quote = "", name = "" } = {} } of bare.matchAll(pattern)) {
      if (name.length <= longestPath) add(mentionAt(bare, index + quote.length, name.replace(/\.+$/, "")));
    }
  }
  return [...found.values()].slice(0, mostMentions);
}

/** The mentions whose names were located, in the order of the text. Of two that overlap, the earlier listed stays. */
export function keepLocated<T extends { name: string }>(mentions: Mention[], located: T[]): (Mention & T)[] {
  const kept: (Mention & T)[] = [];
  for (const mention of mentions) {
    const file = located.find(({ name }) => name === mention.name);
    if (file && !kept.some(({ start, end }) => start < mention.end && mention.start < end))
      kept.push({ ...mention, ...file });
  }
  return kept.sort((a, b) => a.start - b.start);
}
