import Slugger from "github-slugger";
import type { Element, Parents, Root } from "hast";
import type { Options } from "react-markdown";
import rehypeRaw from "rehype-raw";
import rehypeSanitize, { defaultSchema, type Options as Schema } from "rehype-sanitize";
import { textOf } from "../../../ui/markdown/textOf";

/** Stands before each id, so that a document cannot take one of the window's own. */
export const idPrefix = "user-content-";

const { tagNames, attributes, protocols } = defaultSchema;

/** GitHub's rules, less what would load an address unseen or take the window's keys. */
const schema: Schema = {
  ...defaultSchema,
  clobberPrefix: idPrefix,
  strip: ["script", "style"],
  tagNames: tagNames?.filter((name) => name !== "source"),
  attributes: {
    ...attributes,
    "*": attributes?.["*"]?.filter((name) => name !== "accessKey" && name !== "tabIndex") ?? [],
  },
  protocols: { ...protocols, src: ["http", "https", "data"] },
};

/** A quotation that begins with a line such as [!NOTE] gets that word as its title. */
function markAlert(quote: Element): void {
  const paragraph = quote.children.find((child) => child.type === "element");
  const first = paragraph?.children[0];
  if (!paragraph || first?.type !== "text") return;
  const [mark, kind] = /^\[!(note|tip|important|warning|caution)\]\s*/i.exec(first.value) ?? [];
  if (!mark || !kind) return;
  first.value = first.value.slice(mark.length);
  quote.properties.dataAlert = kind.toLowerCase();
  const title = { type: "text", value: kind.toLowerCase() } as const;
  quote.children.unshift({ type: "element", tagName: "strong", properties: {}, children: [title] });
}

/** Gives headings their ids, and each block the line that it begins on. */
function markPlaces(tree: Root): void {
  const slugs = new Slugger();
  const visit = (parent: Parents) => {
    for (const child of parent.children) {
      if (child.type !== "element") continue;
      if (child.tagName === "blockquote") markAlert(child);
      const heading = /^h\d$/.test(child.tagName);
      if (heading) child.properties.id ??= idPrefix + slugs.slug(textOf(child));
      if (heading || /^(p|li|tr|div|hr|details)$/.test(child.tagName))
        child.properties.dataLine = child.position?.start.line;
      visit(child);
    }
  };
  visit(tree);
}

export const readmePlugins: Options["rehypePlugins"] = [rehypeRaw, [rehypeSanitize, schema], () => markPlaces];
