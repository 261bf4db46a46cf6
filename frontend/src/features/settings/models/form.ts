import type { ModelDraft, Preset, SavedModel } from "../../../bridge/models";
import { t } from "./messages";

export const numbers = [
  "priority",
  "temperature",
  "maxOutput",
  "contextWindow",
  "silenceSeconds",
  "priceInput",
  "priceOutput",
  "priceCached",
] as const;

export type NumberName = (typeof numbers)[number];

/** A model as it is typed. `key` and `headers` are undefined while the saved ones are kept. */
export interface Form extends Record<NumberName, string> {
  preset: Preset;
  name: string;
  baseUrl: string;
  model: string;
  effort: string;
  textTools: boolean;
  noImages: boolean;
  key?: string;
  headers?: string;
}

export function presetOf(model: SavedModel, presets: Preset[]): Preset | undefined {
  const ofProvider = presets.filter(({ provider }) => provider === model.provider);
  return ofProvider.find(({ id }) => id === model.preset) ?? ofProvider.find(({ id }) => id === model.provider);
}

export function formOf(preset: Preset, saved?: SavedModel): Form {
  const text = (value?: number) => (value === undefined ? "" : String(value));
  return {
    preset,
    name: saved?.name ?? "",
    baseUrl: saved?.baseUrl ?? preset.baseUrl,
    model: saved?.model ?? preset.model,
    effort: saved?.effort ?? "",
    textTools: saved?.textTools ?? false,
    noImages: saved?.noImages ?? false,
    priority: text(saved?.priority),
    temperature: text(saved?.temperature),
    maxOutput: text(saved?.maxOutput),
    contextWindow: text(saved?.contextWindow),
    silenceSeconds: text(saved?.silenceSeconds),
    priceInput: text(saved?.price?.input),
    priceOutput: text(saved?.price?.output),
    priceCached: text(saved?.price?.cached),
  };
}

/** Reads a number as people type it: "128,000", "128k", "0,7", "$3". Blank is undefined; nonsense is NaN. */
export function readNumber(typed: string, whole: boolean): number | undefined {
  const text = typed.normalize("NFKC").replace(/[\s_$]/g, "");
  if (text === "") return undefined;
  if (!whole) return /^(\d+[.,]?|\d*\.\d+|0,\d+|\d+,\d{1,2})$/.test(text) ? Number(text.replace(",", ".")) : Number.NaN;
  const [, digits = "NaN", unit = ""] = /^(\d+|\d{1,3}(?:[.,]\d{3})+)([km]?)$/i.exec(text) ?? [];
  if (unit && /[.,]/.test(digits)) return Number.NaN;
  return Number(digits.replace(/[.,]/g, "")) * ({ k: 1e3, m: 1e6 }[unit.toLowerCase()] ?? 1);
}

/** Throws, with words for the person, if a number cannot be read. */
export function draftOf(form: Form, saved?: SavedModel): ModelDraft {
  const number = (name: NumberName) => {
    const value = readNumber(form[name], name !== "temperature" && !name.startsWith("price"));
    if (Number.isNaN(value)) throw new Error(t("notANumber", { field: t(name), text: form[name] }));
    return value;
  };
  const [input, output, cached] = [number("priceInput"), number("priceOutput"), number("priceCached")];
  const priced = input !== undefined && output !== undefined;
  if (!priced && (input ?? output ?? cached) !== undefined) throw new Error(t("halfAPrice"));
  const { preset } = form;
  const baseUrl = form.baseUrl.trim();
  const model: SavedModel = {
    name: form.name.trim() || form.model.trim(),
    provider: preset.provider,
    preset: preset.id === preset.provider ? undefined : preset.id,
    baseUrl: baseUrl === preset.baseUrl ? undefined : baseUrl,
    model: form.model,
    effort: form.effort,
    textTools: form.textTools,
    noImages: form.noImages,
    priority: number("priority"),
    temperature: number("temperature"),
    maxOutput: number("maxOutput"),
    contextWindow: number("contextWindow"),
    silenceSeconds: number("silenceSeconds"),
    price: priced ? { input, output, cached, cacheWrite: saved?.price?.cacheWrite } : undefined,
    serve: saved?.serve && saved.preset === preset.id,
  };
  return { model, replaces: saved?.name, key: form.key, headers: form.headers };
}
