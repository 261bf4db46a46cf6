import { create } from "zustand";

/** The theme on show, and the factor by which the whole window is scaled. */
export const useAppearance = create<{ theme: "dark" | "light"; zoom: number }>(() => ({ theme: "dark", zoom: 1 }));

let following: AbortController | undefined;

/** `choice` is dark, light or system. */
export function setAppearance(choice: string, percent: number): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = () => {
    const theme = (choice === "system" ? system.matches : choice === "dark") ? "dark" : "light";
    document.documentElement.dataset.theme = theme;
    document.documentElement.style.setProperty("--zoom", String(percent / 100));
    const now = useAppearance.getState();
    if (now.theme !== theme || now.zoom !== percent / 100) useAppearance.setState({ theme, zoom: percent / 100 });
  };
  following?.abort();
  following = new AbortController();
  system.addEventListener("change", apply, { signal: following.signal });
  apply();
}

/** A variable of tokens.css, for what draws itself without CSS. */
export const token = (name: string) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A colour of tokens.css as #rrggbb. The build shortens those that it can. */
export const colour = (name: string) => token(name).replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");

/** A length in a style attribute that follows the zoom, as those in style sheets do. */
export const zoomed = (pixels: number) => `${pixels / 16}rem`;
