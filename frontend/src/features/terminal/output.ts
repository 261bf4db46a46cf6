import { request } from "../../shell/intents";
import { openLocated } from "../../shell/links";
import { holdsAll, pick } from "../../shell/picker";
import { toast } from "../../ui";
import { filesNamed } from "./links";
import { t } from "./messages";
import { frontTerminal } from "./terminals";
import { textOfRows } from "./text";

/** How much output goes to the chat, in characters. A failure is told at the end, so the end is kept. */
const mostQuoted = 30_000;
const rowsSearched = 1000;

export function addOutputToChat(): void {
  const { screen, name } = frontTerminal() ?? {};
  const whole = screen?.output().replace(/^\n+/, "") ?? "";
  if (!whole.trim()) return;
  const cut = whole.length > mostQuoted;
  if (cut) toast(t("outputCut", { n: mostQuoted }));
  const text = cut ? `[Earlier output left out]\n${whole.slice(-mostQuoted)}` : whole;
  const beginning = [...whole.trimStart().slice(0, 120).replace(/\n.*/s, "")].slice(0, 60).join("");
  request("quoteInChat", { label: `${name}: ${beginning}`, text: `<terminal_output>\n${text}\n</terminal_output>` });
}

/** The keyboard's way to the links: a list of them, the latest first. */
export function pickNamedFile(): void {
  const { screen, id = "", dir = "" } = frontTerminal() ?? {};
  if (!screen) return;
  const buffer = screen.xterm.buffer.active;
  const lines = textOfRows(buffer, Math.max(buffer.length - rowsSearched, 0), buffer.length - 1).split("\n");
  const named = filesNamed(lines.reverse().join("\n"), id, dir);
  pick({
    hint: t("pickFile"),
    choices: async (query) =>
      [...new Map((await named).map((link) => [[link.path, link.line, link.column].filter(Boolean).join(":"), link]))]
        .filter(([label]) => holdsAll(label, query))
        .map(([label, link]) => ({ key: label, label, run: () => openLocated(link) })),
  });
}
