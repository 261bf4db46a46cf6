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

const settingNames = new Map<string, () => string>();

/** Gives settings the names that a page shows, by their last key in config.json. Errors then use those. */
export function nameSettings(names: Record<string, () => string>): void {
  for (const [key, name] of Object.entries(names)) settingNames.set(key, name);
}

/** A fault in the file itself keeps the file's names, since that is where it is mended. */
function withPageNames(phrase: Phrase): Phrase {
  const name = phrase.code === "config.setting" && settingNames.get(phrase.text.replace(/.*\./, ""));
  if (name) return { text: `“${name()}”` };
  if (!phrase.args || phrase.code === "config.damaged") return phrase;
  const args = phrase.args.map(withPageNames);
  const text = phrase.args.reduce((whole, old, at) => whole.replace(old.text, () => args[at]?.text ?? ""), phrase.text);
  return { ...phrase, args, text };
}

/** The words of a failed call, or of anything else that was thrown. */
export const errorText = (error: unknown) => say(withPageNames(phraseOf(error)));
