import type { api, engine, event, form, journal, llm, plan, run, supervisor, wire } from "../../wailsjs/go/models";

export * as Board from "../../wailsjs/go/api/Board";
export * as Runs from "../../wailsjs/go/api/Runs";

/** The payload of "run:batch", and the answer of Runs.CatchUp. */
export type Batch = api.Batch;
export type Line = wire.Line;
export type Step = wire.Step;
export type Note = wire.Note;
export type Delta = event.Delta;
export type Summary = run.Summary;
export type CheckResult = run.Check;
export type Approval = event.ApprovalRequested;
export type Form = form.Form;
export type FormField = form.Field;
export type ChangedFile = event.File;
export type Task = plan.Task;
export type Picture = llm.Image;
export type Message = engine.Message;
export type Restored = engine.Restored;
export type Comparison = engine.Comparison;
export type Options = supervisor.Options;
export type Evidence = supervisor.Evidence;
export type TestDetail = event.TestDetail;
export type Card = supervisor.Card;
export type Setup = api.Setup;
export type ConversationEntry = journal.Heading;
