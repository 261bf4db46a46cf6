import type { loop, supervisor } from "../../wailsjs/go/models";

export * as Loops from "../../wailsjs/go/api/Loops";

export type LoopState = supervisor.LoopState;
export type LoopForm = supervisor.LoopForm;
export type Firing = supervisor.LogEntry;
export type Trigger = loop.Trigger;
