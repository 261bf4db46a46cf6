import type { api, config, models } from "../../wailsjs/go/models";
import type { Phrase } from "./calls";

export * as Models from "../../wailsjs/go/api/Models";

export type ModelList = api.ModelList;
export type ModelUsage = api.ModelUsage;
export type SavedModel = config.Model;
export type ModelDraft = models.Draft;
export type Preset = models.Preset;
export type Diagnosis = models.Diagnosis;
export type Found = models.Found;
export type Offer = models.Offer;
export type Totals = models.Totals;

/** The payload of "models:progress". `total` is zero while it is unknown. */
export interface Progress {
  status: Phrase;
  done: number;
  total: number;
}
