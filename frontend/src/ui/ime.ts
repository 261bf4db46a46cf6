/** Whether a key belongs to an input method. WebKit ends the composition first, then sends the key with code 229. */
export function isComposing(event: Pick<KeyboardEvent, "isComposing" | "keyCode">): boolean {
  return event.isComposing || event.keyCode === 229;
}
