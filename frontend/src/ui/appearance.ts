import { create } from "zustand";
import { Workbench } from "../bridge/workbench";

/** The theme on show, and the factor by which the whole window is scaled. */
export const useAppearance = create<{ theme: "dark" | "light"; zoom: number }>(() => ({ theme: "dark", zoom: 1 }));

let webviewIsDark: MediaQueryList | undefined;
const chosen = { theme: "dark", percent: 100 };
/** What the desktop prefers, where it says so itself. Unset until it is asked. */
let scheme: string | undefined;

function apply(): void {
  const wanted = chosen.theme === "system" ? scheme || (webviewIsDark?.matches ? "dark" : "light") : chosen.theme;
  const [theme, zoom] = [wanted === "dark" ? "dark" : "light", chosen.percent / 100] as const;
  document.documentElement.dataset.theme = theme;
  document.documentElement.style.setProperty("--zoom", String(zoom));
  const now = useAppearance.getState();
  if (now.theme !== theme || now.zoom !== zoom) useAppearance.setState({ theme, zoom });
}

async function followSystem(known: string): Promise<void> {
  scheme = known;
  apply();
  const next = await Workbench.NextScheme(known);
  if (next !== known) await followSystem(next);
}

/** `theme` is dark, light or system. */
export function setAppearance(theme: string, percent: number): void {
  Object.assign(chosen, { theme, percent });
  webviewIsDark ??= matchMedia("(prefers-color-scheme: dark)");
  webviewIsDark.onchange = apply;
  apply();
  if (theme === "system" && scheme === undefined) followSystem("");
}

/** A variable of tokens.css, for what draws itself without CSS. */
export const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A colour of tokens.css as #rrggbb. The build shortens those that it can. */
export const colour = (name: string) => token(name).replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");

/** A length in a style attribute that follows the zoom, as those in style sheets do. */
export const zoomed = (pixels: number) => `${pixels / 16}rem`;
