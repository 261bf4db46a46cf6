/** Cuts Markdown at the blank lines where what follows cannot change what came before. */
export function blocksOf(text: string): string[] {
  const blocks: string[] = [];
  let [start, at, fence, afterBlank] = [0, 0, "", false];
  for (const line of text.split("\n")) {
    if (!fence && afterBlank && /^[^\s\d*+-]/.test(line)) {
      blocks.push(text.slice(start, at));
      start = at;
    }
    const [, mark = "", rest = ""] = /^\s*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (!fence && !rest.includes("`")) fence = mark;
    else if (fence && mark.startsWith(fence) && !rest.trim()) fence = "";
    afterBlank = !line.trim();
    at += line.length + 1;
  }
  return [...blocks, text.slice(start)];
}
