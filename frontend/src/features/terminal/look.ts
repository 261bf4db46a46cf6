import type { ITerminalOptions } from "@xterm/xterm";
import { codeSize, usePreferences } from "../../shell/preferences";
import { colour, token, useAppearance } from "../../ui/appearance";

const hues = { Red: "danger", Green: "success", Yellow: "warning", Blue: "accent", Magenta: "purple", Cyan: "info" };

const ownColours = {
  dark: {
    black: "#32344a",
    white: "#a9b1d6",
    brightWhite: "#d5dcff",
    brightRed: "#ff899d",
    brightGreen: "#b9f27c",
    brightYellow: "#ffc777",
    brightBlue: "#8db0ff",
    brightMagenta: "#c7a9ff",
    brightCyan: "#a4daff",
  },
  light: { black: "#23283d", white: "#b4bad0", brightWhite: "#fefeff" },
};

/** A terminal's colours and font, by the theme and zoom on show. */
export function look(): ITerminalOptions {
  const { theme } = useAppearance.getState();
  const named = Object.entries(hues).flatMap(([hue, name]) => [
    [hue.toLowerCase(), colour(name)],
    [`bright${hue}`, colour(name)],
  ]);
  return {
    fontFamily: token("font-mono"),
    fontSize: codeSize(),
    // Programs choose their colours for a dark screen.
    minimumContrastRatio: theme === "light" ? 4.5 : 1,
    theme: {
      background: colour("bg-panel"),
      foreground: colour("text"),
      cursor: colour("text"),
      cursorAccent: colour("bg-panel"),
      selectionBackground: colour("selection"),
      brightBlack: colour("code-comment"),
      ...Object.fromEntries(named),
      ...ownColours[theme],
    },
  };
}

/** Calls `apply` whenever the look may have changed, until the returned function is called. */
export function followLook(apply: (changed: ITerminalOptions) => void): () => void {
  const stops = [useAppearance.subscribe(() => apply(look())), usePreferences.subscribe(() => apply(look()))];
  return () => {
    for (const stop of stops) stop();
  };
}
