import type { phrase } from "../../wailsjs/go/models";

/** What the backend says to a person: a code and its arguments, beside the English text. */
export type Phrase = phrase.Phrase;

/** What a failed call says. Go sends a phrase as JSON; any other error is plain text. */
export function phraseOf(error: unknown): Phrase {
  const text = error instanceof Error ? error.message : String(error);
  try {
    const sent = JSON.parse(text);
    return typeof sent?.text === "string" ? sent : { text };
  } catch {
    return { text };
  }
}

/** Bound calls overtake each other. Those given to one queue run one after another. */
export function createQueue() {
  let last: Promise<unknown> = Promise.resolve();
  return <T>(call: () => Promise<T>): Promise<T> => {
    const result = last.then(call);
    last = result.catch(() => {});
    return result;
  };
}
