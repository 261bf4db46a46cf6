import type { supervisor } from "../../wailsjs/go/models";

export * as Git from "../../wailsjs/go/api/Git";

export type GitStatus = supervisor.GitStatus;
export type GitFile = supervisor.GitFile;
