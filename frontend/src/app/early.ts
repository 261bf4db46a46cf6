import { Workbench } from "../bridge/workbench";

/** What the first draw waits for. It is asked for before the other modules run, so that it arrives meanwhile. */
export const early = Promise.all([
  Workbench.State(),
  // A layout without the font would search the system for another, which takes longer than all the rest.
  document.fonts.load('1em "Inter Variable"').catch(() => []),
]);
