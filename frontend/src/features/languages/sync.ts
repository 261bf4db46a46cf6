import { create } from "zustand";
import { createQueue } from "../../bridge/calls";
import { Languages } from "../../bridge/languages";
import { useDocuments } from "../../shell/documents";
import type { editor, IDisposable } from "../../ui/monaco";

/** A longer text goes to no server. */
const longest = 2 << 20;
const pause = 120;

/** The open files that are of a language with a server. */
export const useServed = create<{ paths: ReadonlySet<string> }>(() => ({ paths: new Set() }));

interface Followed {
  model: editor.ITextModel;
  typing: IDisposable;
  /** The version that Go has. */
  sent?: number;
}

const followed = new Map<string, Followed>();
const inTurn = createQueue();
let timer: ReturnType<typeof setTimeout> | undefined;

function setServed(path: string, served: boolean): void {
  const paths = new Set(useServed.getState().paths);
  if (served === paths.has(path)) return;
  paths[served ? "add" : "delete"](path);
  useServed.setState({ paths });
}

async function send(path: string, file: Followed): Promise<void> {
  const { model, sent } = file;
  if (model.isDisposed() || sent === model.getVersionId()) return;
  if (sent !== undefined && !useServed.getState().paths.has(path)) return;
  file.sent = model.getVersionId();
  if (model.getValueLength() <= longest)
    return setServed(path, await Languages.Edit(path, model.getValue(), file.sent));
  setServed(path, false);
  await Languages.Leave(path);
}

/** Gives Go every text that it lacks. A failure costs only advice, so it is not shown. */
export function flush(): Promise<unknown> {
  clearTimeout(timer);
  return inTurn(() => Promise.allSettled([...followed].map(([path, file]) => send(path, file))));
}

/** Sends every text again, since other servers may be meant for them now. */
export function resend(): Promise<unknown> {
  for (const file of followed.values()) file.sent = undefined;
  return flush();
}

function follow(): void {
  const { open } = useDocuments.getState();
  for (const [path, { model, typing }] of followed) {
    if (open.get(path) === model) continue;
    typing.dispose();
    followed.delete(path);
    inTurn(() => Languages.Leave(path).finally(() => setServed(path, false))).catch(() => {});
  }
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(flush, pause);
  };
  for (const [path, model] of open)
    if (!followed.has(path)) followed.set(path, { model, typing: model.onDidChangeContent(soon) });
  flush();
}

/** Keeps the servers' texts those of the editor, in place of any that the page before left. */
export function followDocuments(): void {
  inTurn(() => Languages.Leave("")).catch(() => {});
  useDocuments.subscribe(follow);
  follow();
}
