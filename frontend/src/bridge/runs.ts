import type { api, engine, event, journal, llm, plan } from "../../wailsjs/go/models";

export * as Runs from "../../wailsjs/go/api/Runs";

/** Wails leaves an event with no fields untyped, which would swallow the whole union. */
type Fields<Body> = unknown extends Body ? unknown : Body;

/** Every event of the journal, told apart by `type`. The union follows from Go's catalog. */
export type RunEvent = {
  [Type in keyof event.Catalog]: Omit<event.Event, "type"> & { type: Type } & Fields<event.Catalog[Type]>;
}[keyof event.Catalog];

export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;

/** The payload of "run:batch", and the answer of Runs.Events. */
export type Batch = api.Batch;
export type Action = event.Action;
export type ChangedFile = event.File;
export type Live = event.Delta;
export type Spent = event.Spent;
export type Task = plan.Task;
export type Picture = llm.Image;
export type Message = engine.Message;
export type Restored = engine.Restored;
export type Comparison = engine.Comparison;
export type Terms = api.Terms;
export type Setup = api.Setup;
export type ConversationEntry = journal.Conversation;
