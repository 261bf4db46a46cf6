import type { api, config, journal } from "../../wailsjs/go/models";

export * as Security from "../../wailsjs/go/api/Security";

export type Safeguards = api.Safeguards;
export type SecuritySettings = config.Security;
export type Rules = config.Rules;
export type AuditEntry = journal.Entry;
export type AuditFilter = journal.Filter;
