import type { IBuffer, IMarker, Terminal } from "@xterm/xterm";

/** The first and last row of the line that `row` is part of. A long line wraps over several. */
export function rowsOfLine(buffer: IBuffer, row: number): [first: number, last: number] {
  let [first, last] = [row, row];
  while (first > 0 && buffer.getLine(first)?.isWrapped) first--;
  while (last + 1 < buffer.length && buffer.getLine(last + 1)?.isWrapped) last++;
  return [first, last];
}

/** The text of some rows, with wrapped lines whole again. */
export function textOfRows(buffer: IBuffer, first: number, last: number): string {
  let text = "";
  for (let row = first; row <= last; row++) {
    const line = buffer.getLine(row);
    text += (row > first && !line?.isWrapped ? "\n" : "") + (line?.translateToString(true) ?? "");
  }
  return text.trimEnd();
}

/** Returns a function that gives the selection, or else the last command with its output, or else the screen. */
export function followOutput(xterm: Terminal): () => string {
  // No shell has to cooperate: a command begins on the line where the person typed something and pressed Enter.
  let command: IMarker | undefined;
  let typed = false;
  xterm.onData((keys) => {
    typed ||= keys !== "\r";
    if (!typed || !keys.endsWith("\r") || xterm.buffer.active.type !== "normal") return;
    typed = false;
    command?.dispose();
    command = xterm.registerMarker();
  });
  return () => {
    if (xterm.hasSelection()) return xterm.getSelection();
    const buffer = xterm.buffer.active;
    if (command && !command.isDisposed && buffer.type === "normal")
      return textOfRows(buffer, rowsOfLine(buffer, command.line)[0], buffer.length - 1);
    return textOfRows(buffer, buffer.viewportY, buffer.viewportY + xterm.rows - 1);
  };
}
