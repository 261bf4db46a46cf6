import type { config, language } from "../../wailsjs/go/models";

export * as Languages from "../../wailsjs/go/api/Languages";

export type ServerStatus = language.Status;
export type FileProblems = language.Problems;
export type Diagnostic = language.Diagnostic;
export type Range = language.Range;
export type LanguageServer = config.LanguageServer;
