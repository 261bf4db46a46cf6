import type { api, fileops, folder, search } from "../../wailsjs/go/models";

export * as Files from "../../wailsjs/go/api/Files";

export type FileContent = api.FileContent;
export type SearchHit = api.SearchHit;
export type SearchResult = api.SearchResult;
export type FoundName = search.Name;
export type Located = api.Located;
export type Item = folder.Item;
export type Deleted = fileops.Deleted;
export type Usage = folder.Usage;
