import type { IBuffer, IBufferCellPosition, ILinkProvider, Terminal } from "@xterm/xterm";
import { Commands } from "../../bridge/commands";
import { Files } from "../../bridge/files";
import { openLocated } from "../../shell/links";
import { findMentions, keepLocated } from "../../ui/mentions";
import type { FileLink } from "../../ui/Paths";
import { rowsOfLine } from "./text";

/** The files that a terminal's text names, looked for where its shell is now, where it began, and in the workspace. */
export async function filesNamed(text: string, id: string, dir: string): Promise<FileLink[]> {
  const mentions = findMentions(text);
  if (mentions.length === 0) return [];
  const names = mentions.map(({ name }) => name);
  const located = await Files.Locate([await Commands.TerminalDir(id), dir, ""], names);
  return keepLocated(mentions, located).filter(({ isDir }) => !isDir);
}

/** A line's text, and the cell of each of its code units. A character can take two cells, or several units. */
function cellsOfLine(buffer: IBuffer, row: number) {
  const [first, last] = rowsOfLine(buffer, row);
  const cells: IBufferCellPosition[] = [];
  let text = "";
  for (let y = Math.max(first, row - 10); y <= Math.min(last, row + 10); y++) {
    const line = buffer.getLine(y);
    for (let x = 0; line && x < line.length; x++) {
      const cell = line.getCell(x);
      // The last cell stays empty if a wide character did not fit there.
      text += cell?.getChars() || (cell?.getWidth() && x < line.length - 1 ? " " : "");
      while (cells.length < text.length) cells.push({ x: x + 1, y: y + 1 });
    }
  }
  return { text, cells };
}

export function fileLinks(xterm: Terminal, find: (text: string) => Promise<FileLink[]>): ILinkProvider {
  return {
    async provideLinks(row, provide) {
      const { text, cells } = cellsOfLine(xterm.buffer.active, row - 1);
      const links = await find(text).catch(() => []);
      provide(
        links.flatMap((link) => {
          const [start, end] = [cells[link.start], cells[link.end - 1]];
          const activate = (event: MouseEvent) => event.button === 0 && !xterm.hasSelection() && openLocated(link);
          return start && end ? [{ range: { start, end }, text: link.path, activate }] : [];
        }),
      );
    },
  };
}
