import { type Phrase, phraseOf } from "../bridge/calls";
import { language } from "./i18n";
import { translateOldSentence } from "./oldSentences";

let catalog = new Map<string, string>();

/** Takes the backend's words by code. In them, {1} is the first argument. */
export function setCatalog(words: Record<string, string>): void {
  catalog = new Map(Object.entries(words));
}

/** Mirrors `Catalog.Say` in backend/base/phrase. A code that the catalog lacks stays in English. */
function translate({ code = "", args = [], text }: Phrase): string {
  if (code === "joined") return args.map(translate).join("");
  const words = catalog.get(code);
  if (words === undefined) return text;
  return words.replace(/\{(\d+)\}/g, (_, n: string) => {
    const argument = args[Number(n) - 1];
    return argument ? translate(argument) : "";
  });
}

/** Words a phrase in the person's language. `fallbackText` is what a record from before phrases holds in its place. */
export function say(phrase: Phrase | null | undefined, fallbackText = ""): string {
  if (!phrase?.code && !phrase?.text) return translateOldSentence(fallbackText);
  return language() === "en" ? phrase.text : translate(phrase);
}

/** The words of a failed call, or of anything else that was thrown. */
export const errorText = (error: unknown) => say(phraseOf(error));
