import { language } from "../ui/i18n";
import { engineZhCN } from "./messages/engine.zh-CN";

/** The values that make `template` into `text`, if any do. */
function valuesOf(text: string, template: string): string[] | undefined {
  const [head = "", ...parts] = template.split("{}");
  const tail = parts.pop();
  if (tail === undefined) return text === head ? [] : undefined;
  if (!text.startsWith(head) || !text.endsWith(tail)) return undefined;
  let rest = text.slice(head.length, text.length - tail.length);
  const values: string[] = [];
  for (const part of parts) {
    const at = rest.indexOf(part);
    if (at < 0) return undefined;
    values.push(rest.slice(0, at));
    rest = rest.slice(at + part.length);
  }
  return [...values, rest];
}

/**
 * Puts a reason or warning of the engine's into the person's language. The journal holds them in English, which the model
 * and scripts read too. A sentence that is not known here, such as a server's own error, stays as it is.
 */
export function inOwnLanguage(text: string, depth = 3): string {
  if (language() === "en" || depth === 0) return text;
  for (const [template, translation] of Object.entries(engineZhCN)) {
    const values = valuesOf(text, template);
    if (values)
      return translation.replace(/\{(\d)\}/g, (_, n: string) => inOwnLanguage(values[+n - 1] ?? "", depth - 1));
  }
  return text;
}
