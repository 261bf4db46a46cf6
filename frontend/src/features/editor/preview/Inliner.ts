import { extension, resolveLink } from "../../../ui/paths";
import type { ReadLocal } from "./localFiles";

const isRemote = (address: string) => /^([a-z][\w+.-]*:|\/\/)/i.test(address);

/** Sheets that import each other twice over would otherwise multiply without end. */
const mostSheets = 200;

const quoted = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'`;
const url = String.raw`url\(\s*(?:${quoted}|[^)"'\s]*)\s*\)`;
/** Comments and strings are matched only so that what looks like an address in them is passed over. */
const cssToken = new RegExp(
  String.raw`/\*[^]*?\*/|@import\s*(?<imported>${url}|${quoted})(?<terms>[^;{}]*);?|(?<used>${url})|${quoted}`,
  "gi",
);
const importTerms = /^\s*(layer\b(?:\(([^)]*)\))?)?\s*(?:supports(\((?:[^()]|\([^()]*\))*\)))?\s*(.*)$/is;

const addressIn = (token: string) =>
  token
    .replace(/^url\(\s*|\s*\)$/gi, "")
    .replace(/^["']|["']$/g, "")
    .replace(/\\(\W)/g, "$1");

/** Puts an imported sheet under the layer and conditions that its `@import` gave. */
function underTerms(css: string, terms: string): string {
  const [, layered, layer = "", supports, media] = importTerms.exec(terms) ?? [];
  const rules = [layered && `@layer ${layer}`, supports && `@supports ${supports}`, media && `@media ${media}`];
  return rules.reduce<string>((inner, rule) => (rule ? `${rule} {\n${inner}\n}` : inner), css);
}

async function replaceEach(text: string, pattern: RegExp, replace: (match: RegExpExecArray) => Promise<string>) {
  const replacements = (await Promise.all([...text.matchAll(pattern)].map(replace))).values();
  return text.replace(pattern, () => replacements.next().value ?? "");
}

/** Puts the local files that one page names in the place of their addresses, and notes what it had to leave out. */
export class Inliner {
  wantedRemote = false;
  readonly missing = new Set<string>();
  private sheets = 0;

  constructor(private readonly read: ReadLocal) {}

  private async load(path: string): Promise<string> {
    return this.read(path).catch(() => {
      this.missing.add(path);
      return "";
    });
  }

  /** An image or a font that the file `from` names, as a data URL. What is not local becomes an empty one. */
  async asset(from: string, written: string): Promise<string> {
    const address = written.trim();
    if (/^(data:|#|$)/i.test(address)) return address;
    const path = resolveLink(from, address);
    this.wantedRemote ||= isRemote(address);
    const data = isRemote(address) || extension(path) === "css" ? "" : await this.load(path);
    return data ? data + (/#[\w-]+$/.exec(address)?.[0] ?? "") : "data:,";
  }

  srcset(from: string, list: string): Promise<string> {
    // An address may hold commas, but does not end in one. Its descriptor runs up to the next.
    return replaceEach(list, /([^\s,](?:\S*[^\s,])?)([^,]*)/g, async ([, address = "", size]) => {
      return (await this.asset(from, address)) + size;
    });
  }

  /** `chain` is the file that the text is in, and then those that imported it. */
  css(chain: string[], text: string): Promise<string> {
    return replaceEach(text, cssToken, async ({ 0: token, groups: { imported, terms = "", used } = {} }) => {
      if (imported) return underTerms(await this.sheet(chain, addressIn(imported)), terms);
      if (!used || /^(data:|#|$)/i.test(addressIn(used))) return token;
      return `url("${await this.asset(chain[0] ?? "", addressIn(used))}")`;
    });
  }

  async sheet(chain: string[], address: string): Promise<string> {
    const path = resolveLink(chain[0] ?? "", address);
    this.wantedRemote ||= isRemote(address);
    if (isRemote(address) || chain.includes(path)) return "";
    if (++this.sheets <= mostSheets) return this.css([path, ...chain], await this.load(path));
    this.missing.add(path);
    return "";
  }
}
