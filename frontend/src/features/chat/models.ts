import { create } from "zustand";
import { onEvent } from "../../bridge/events";
import { Models } from "../../bridge/models";
import { toastError } from "../../ui";

/** The saved models. `online` is undefined until the current one's server has been asked. */
export const useModels = create<{ loaded: boolean; names: string[]; current: string; online?: boolean }>(() => ({
  loaded: false,
  names: [],
  current: "",
}));

const askAgainAfter = 60_000;
let turn = 0;
let asked = 0;

async function reload(): Promise<void> {
  const mine = ++turn;
  const { saved, current } = await Models.List();
  if (mine !== turn) return;
  useModels.setState((before) => ({
    loaded: true,
    names: saved.map(({ name }) => name),
    current,
    online: before.current === current ? before.online : undefined,
  }));
  asked = Date.now();
  const online = current ? await Models.Online(current) : undefined;
  if (mine === turn) useModels.setState({ online });
}

export const reloadModels = () => reload().catch(toastError);

export const chooseModel = (name: string) => Models.Use(name).catch(toastError);

export function followModels(): void {
  onEvent("models:changed", reloadModels);
  addEventListener("focus", () => Date.now() - asked > askAgainAfter && reloadModels());
  reloadModels();
}
