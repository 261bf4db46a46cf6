import { Paths } from "../../ui/Paths";
import { t } from "./messages";

const mostLines = 1000;

/** Spells out the characters that could hide or reorder part of what is being approved. */
export const visible = (text: string) =>
  text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (hidden) => `\\u${hidden.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export function Output({ text }: { text: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section className="output" tabIndex={0} aria-label={t("output")}>
      <pre>
        <Paths text={visible(text)} />
      </pre>
    </section>
  );
}

const lineKinds: Record<string, string> = { "+": "added", "-": "removed", "@": "gap", "\\": "gap" };

/** The hunks of a unified diff. */
export function Diff({ text }: { text: string }) {
  const lines = visible(text).trimEnd().split("\n");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section className="output diff" tabIndex={0} aria-label={t("diff")}>
      <pre>
        {lines.slice(0, mostLines).map((line, index) => (
          <span key={String(index)} className={lineKinds[line.charAt(0)]}>
            {line}
          </span>
        ))}
        {lines.length > mostLines && <span>{lines.slice(mostLines).join("\n")}</span>}
      </pre>
    </section>
  );
}
