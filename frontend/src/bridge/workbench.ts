import type { api, config, notify, viewstate } from "../../wailsjs/go/models";

export * as Settings from "../../wailsjs/go/api/Settings";
export * as Workbench from "../../wailsjs/go/api/Workbench";

export type WorkbenchState = api.WorkbenchState;
export type Preferences = api.Preferences;
export type WindowPreferences = config.Window;
export type AgentPreferences = config.Agent;
export type Notification = notify.Notification;
export type Draft = viewstate.Draft;
