import { language } from "./i18n";
import { oldSentencesZhCN } from "./messages/oldSentences.zh-CN";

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
 * Translates a reason or warning from a journal of format 1, which holds only the English. A sentence that is not
 * known here, such as a server's own error, stays as it is.
 */
export function translateOldSentence(text: string, depth = 3): string {
  if (language() === "en" || depth === 0) return text;
  for (const [template, translation] of Object.entries(oldSentencesZhCN)) {
    const values = valuesOf(text, template);
    if (values)
      return translation.replace(/\{(\d)\}/g, (_, n: string) => translateOldSentence(values[+n - 1] ?? "", depth - 1));
  }
  return text;
}
