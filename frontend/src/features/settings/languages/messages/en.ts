export const en = {
  servers: "Language servers",
  hint: "They serve the editor and the agent, in folders that you trust, and in the sandbox.",
  remove: "Remove {title}",
  extensionsOf: "File extensions of {title}",
  commandOf: "Command for {title}",
  found: "Whichever is installed",
  command: "Command",
  another: "Another language",
  anotherHint: "Its ID in the protocol. Then give its extensions and its command.",
  add: "Add",
};
