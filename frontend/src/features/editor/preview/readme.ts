import Slugger from "github-slugger";
import type { Parents, Root } from "hast";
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

/** Gives headings their ids, and each block the line that it begins on. */
function markPlaces(tree: Root): void {
  const slugs = new Slugger();
  const visit = (parent: Parents) => {
    for (const child of parent.children) {
      if (child.type !== "element") continue;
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
