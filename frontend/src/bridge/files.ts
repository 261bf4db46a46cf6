import type { api, fileops, folder, search, textfile } from "../../wailsjs/go/models";

export * as Files from "../../wailsjs/go/api/Files";

export type FileContent = api.FileContent;
export type SearchHit = api.SearchHit;
export type SearchResult = api.SearchResult;
export type FoundName = search.Name;
export type Located = api.Located;
export type Item = folder.Item;
export type Deleted = fileops.Deleted;
export type Usage = folder.Usage;
export type TextFormat = api.TextFormat;
export type TextStyle = textfile.Style;
export type SearchQuery = api.SearchQuery;
