import { isMac } from "../ui/system";
import { shortcutFor } from "./commands";
import { keyCaps } from "./keys";
import { usePreferences } from "./preferences";

/** The keys of a command, as the person has bound them. */
export function Shortcut({ command }: { command: string }) {
  usePreferences((preferences) => preferences.window.shortcuts);
  return (
    <span className="keys">
      {keyCaps(shortcutFor(command), isMac).map((cap) => (
        <kbd key={cap}>{cap}</kbd>
      ))}
    </span>
  );
}
