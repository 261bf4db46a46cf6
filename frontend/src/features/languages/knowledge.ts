import { create } from "zustand";
import { createQueue } from "../../bridge/calls";
import { type Diagnostic, type FileProblems, Languages, type ServerStatus } from "../../bridge/languages";
import { loadView, saveView } from "../../shell/workbench";
import { say, toast } from "../../ui";

export const useKnowledge = create<{ servers: ServerStatus[]; problems: FileProblems[] }>(() => ({
  servers: [],
  problems: [],
}));

export const isError = ({ severity }: Diagnostic) => severity === 1;

/** Information and hints show only in the editor. */
export const isProblem = ({ severity }: Diagnostic) => severity <= 2;

export function useCounts(): { errors: number; warnings: number } {
  const all = useKnowledge((known) => known.problems).flatMap(({ diagnostics }) => diagnostics.filter(isProblem));
  const errors = all.filter(isError).length;
  return { errors, warnings: all.length - errors };
}

/** Says how to install a missing server the first time only. The status bar keeps it. */
function tellOfMissing(servers: ServerStatus[]): void {
  const { told } = loadView("languages", { told: [] as string[] });
  const missing = servers.filter(({ state, language }) => state === "missing" && !told.includes(language));
  for (const { why } of missing) if (why) toast(say(why));
  if (missing.length > 0) saveView("languages", { told: [...told, ...missing.map(({ language }) => language)] });
}

const inTurn = createQueue();

export function reloadKnowledge(): void {
  inTurn(async () => {
    const known = await Languages.Knowledge();
    useKnowledge.setState(known);
    tellOfMissing(known.servers);
  }).catch(() => {}); // the workspace is closing
}
