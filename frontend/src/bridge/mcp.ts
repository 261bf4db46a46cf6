import type { api, mcp } from "../../wailsjs/go/models";

export * as MCP from "../../wailsjs/go/api/MCP";

export type ServerList = api.ServerList;
export type Server = mcp.Status;
export type ServerForm = mcp.Form;
export type ServerTool = mcp.Tool;
export type Resource = mcp.Resource;
