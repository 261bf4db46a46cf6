import type { api, search, workspace } from "../../wailsjs/go/models";

export * as Files from "../../wailsjs/go/api/Files";

export type FileContent = api.FileContent;
export type SearchHit = api.SearchHit;
export type SearchResult = api.SearchResult;
export type FoundName = search.Name;
export type Item = workspace.Item;
export type Deleted = workspace.Deleted;
export type Usage = workspace.Usage;
