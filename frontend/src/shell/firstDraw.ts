import { Workbench } from "../bridge/workbench";

let settle = () => {};

/** Work that the first draw does not need waits for this, and so leaves it the processor. */
export const firstDraw = new Promise<void>((resolve) => {
  settle = resolve;
});

export const afterFirstDraw =
  <T>(load: () => Promise<T>) =>
  () =>
    firstDraw.then(() => load());

export function reportFirstDraw(): void {
  requestAnimationFrame(() => Workbench.Drawn().finally(settle));
  setTimeout(settle, 1000); // a hidden window draws nothing
}
