import type { proc, terminal } from "../../wailsjs/go/models";

export * as Commands from "../../wailsjs/go/api/Commands";

export type ProcessInfo = proc.Info;
export type Toolchain = proc.Toolchain;
export type Profile = terminal.Profile;

/** The payload of "terminal:ID". `data` is base64. */
export interface TerminalEvent {
  seq: number;
  data?: string;
  exit?: number;
}
