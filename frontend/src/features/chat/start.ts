/** Runs once for an open workspace, before anything draws: the place for commands, intents and status items. */
export function startChat(): void {}
