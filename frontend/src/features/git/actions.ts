import { create } from "zustand";
import { phraseOf } from "../../bridge/calls";
import { Git } from "../../bridge/git";
import { Security } from "../../bridge/security";
import { loadView, saveView } from "../../shell/workbench";
import { confirm, toast } from "../../ui";
import { t } from "./messages";
import { refresh } from "./status";

interface Work {
  /** What the person made of the message. Until they type, the draft stands for it. */
  typed?: string;
  busy?: "staging" | "committing" | "pushing";
  failure?: unknown;
  dialog?: "branch" | "identity" | "failure";
}

export const useWork = create<Work>(() => loadView<Work>("git", {}));

export function setTyped(typed?: string): void {
  useWork.setState({ typed });
  saveView("git", { typed });
}

/** Does one thing at a time, and keeps its failure on show until the next. */
async function act(busy: Work["busy"], work: () => Promise<unknown>): Promise<void> {
  if (useWork.getState().busy) return;
  useWork.setState({ busy, failure: undefined });
  await work().catch((failure: unknown) => {
    const { code } = phraseOf(failure);
    if (code === "git.noIdentity") useWork.setState({ dialog: "identity" });
    else if (code === "git.cancelled") toast(t("cancelled"));
    else useWork.setState({ failure });
  });
  await refresh();
  useWork.setState({ busy: undefined });
}

/** Takes a file to the other side; with no id, every file. */
export const move = (staged: boolean, id = "") => act("staging", () => (staged ? Git.Unstage(id) : Git.Stage(id)));

export const commit = (message: string, all: boolean) =>
  act("committing", async () => {
    toast(t("committed", { name: await Git.Commit(message, all) }));
    setTyped(undefined);
  });

export const push = () =>
  act("pushing", async () => {
    await Git.Push();
    toast(t("pushed"));
  });

export async function trust(): Promise<void> {
  if (await confirm({ title: t("trust"), message: t("trustHint"), action: t("trust") }))
    await act("staging", () => Security.SetTrusted(true));
}
