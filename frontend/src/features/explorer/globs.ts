/** Splits a typed list of globs at its commas, but not at those inside braces. */
export function splitGlobs(text: string): string[] {
  return text
    .split(/[,，](?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter(Boolean);
}
