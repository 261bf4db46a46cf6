import { Languages, type Range } from "../../bridge/languages";
import { type Intents, request, useActiveFile } from "../../shell/intents";
import { type Choice, holdsAll, pick } from "../../shell/picker";
import { FileIcon, toast } from "../../ui";
import type { IPosition } from "../../ui/monaco";
import { t } from "./messages";
import { ask, at, type Location } from "./protocol";

const mostShown = 200;

type Place = Location | { targetUri: string; targetSelectionRange: Range };

interface Declaration {
  name: string;
  detail?: string;
  selectionRange?: Range;
  location?: Location;
  children?: Declaration[];
}

/** Where the cursor was before each jump, the latest last. */
const trail: Intents["openFile"][] = [];

export function goBack(): void {
  const place = trail.pop();
  if (place) request("openFile", place);
}

export function goTo({ uri: path, range: { start, end } }: Location): void {
  const { file } = useActiveFile.getState();
  if (file?.text) trail.push({ path: file.path, line: file.text.line, column: file.text.column });
  const length = start.line === end.line ? end.character - start.character : 0;
  request("openFile", { path, line: start.line + 1, column: start.character + 1, length });
}

function choiceOf(label: string, location: Location, index: number): Choice {
  const detail = `${location.uri}:${location.range.start.line + 1}`;
  return { key: String(index), label, detail, icon: <FileIcon path={location.uri} />, run: () => goTo(location) };
}

function pickAmong(hint: string, choices: Choice[]): void {
  const fitting = (query: string) => choices.filter(({ label, detail }) => holdsAll(`${label} ${detail}`, query));
  pick({ hint, choices: async (query) => fitting(query).slice(0, mostShown) });
}

/** Goes to a symbol's definition or its references, and lets the person pick if there are several. */
export async function goToPlaces(kind: "definition" | "references", path: string, position: IPosition): Promise<void> {
  const params = { ...at(position), ...(kind === "references" && { context: { includeDeclaration: true } }) };
  const places = [(await ask<Place | Place[]>(path, `textDocument/${kind}`, params)) ?? []]
    .flat()
    .map((place) => ("uri" in place ? place : { uri: place.targetUri, range: place.targetSelectionRange }));
  const [only] = places;
  if (!only) return toast(t(kind === "definition" ? "noDefinition" : "noReferences"));
  if (places.length === 1 && kind === "definition") return goTo(only);
  const choices: Choice[] = [];
  for (const file of new Set(places.map(({ uri }) => uri))) {
    const inFile = places.filter(({ uri }) => uri === file);
    const wanted = inFile.map(({ range }) => range.start.line);
    const lines = await Languages.Lines(file, wanted);
    for (const [index, place] of inFile.entries()) choices.push(choiceOf(lines[index] ?? "", place, choices.length));
  }
  pickAmong(t("placesHint", { count: String(places.length) }), choices);
}

export async function pickInFile(path: string): Promise<void> {
  const flatten = (symbols: Declaration[], parent: string): [string, Location][] =>
    symbols.flatMap(({ name, selectionRange, location, children }) => {
      const range = selectionRange ?? location?.range;
      const inner = flatten(children ?? [], `${parent}${name}.`);
      return range ? [[parent + name, { uri: path, range }], ...inner] : inner;
    });
  const symbols = flatten((await ask<Declaration[]>(path, "textDocument/documentSymbol")) ?? [], "");
  pickAmong(
    t("fileSymbolsHint"),
    symbols.map(([name, location], index) => choiceOf(name, location, index)),
  );
}

export function pickInWorkspace(path: string): void {
  const choices = async (query: string) =>
    ((await ask<Declaration[]>(path, "workspace/symbol", { query })) ?? [])
      .slice(0, mostShown)
      .flatMap(({ name, location }, index) => (location?.range ? [choiceOf(name, location, index)] : []));
  pick({ hint: t("workspaceSymbolsHint"), choices });
}
