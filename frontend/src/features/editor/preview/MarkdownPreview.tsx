import { memo, useCallback, useEffect, useState } from "react";
import Rendered from "../../../ui/markdown/Rendered";
import type { editor } from "../../../ui/monaco";
import { decodeAddress, resolveLink } from "../../../ui/paths";
import { t } from "../messages";
import { follow, useArrival } from "./follow";
import { useLocalFiles } from "./localFiles";
import { idPrefix, readmePlugins } from "./readme";
import { useScrollSync } from "./scrollSync";

/** Scrolls to a heading or an anchor, and reports whether there is one. */
function scrollTo(page: HTMLElement, fragment: string): boolean {
  const withId = (id: string) => page.querySelector(`#${CSS.escape(idPrefix + id)}`);
  const top = /^(top|readme|)$/.test(fragment) ? page.firstElementChild : null;
  const target = withId(fragment) ?? withId(fragment.toLowerCase()) ?? top;
  target?.closest("details")?.setAttribute("open", "");
  page.focus({ preventScroll: true });
  target?.scrollIntoView();
  return target !== null;
}

function MarkdownPreview({ path, text, model }: { path: string; text: string; model: editor.ITextModel }) {
  const [page, setPage] = useState<HTMLElement | null>(null);
  const read = useLocalFiles();
  const loadImage = useCallback(async (src: string) => read?.(resolveLink(path, src)) ?? "", [path, read]);
  const onLink = (href: string) => {
    const here = href.startsWith("#") && page && scrollTo(page, decodeAddress(href.slice(1)));
    if (!here && !/^#(?!L\d)/.test(href)) follow(path, href);
  };
  const { arrival } = useArrival();
  useEffect(() => {
    if (!page || arrival?.path !== path) return;
    scrollTo(page, arrival.fragment);
    useArrival.setState({ arrival: undefined });
  }, [page, path, arrival]);
  useScrollSync(page, model);
  // Front matter would otherwise read as a rule and a heading.
  const body = text.replace(/^---\n([\w-]+:.*?)\n---(?=\n|$)/s, (_, matter) => `~~~~yaml\n${matter}\n~~~~`);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <article ref={setPage} className="markdown-preview" tabIndex={0} aria-label={t("preview")}>
      <div className="markdown selectable">
        <Rendered text={body} onLink={onLink} loadImage={loadImage} rehypePlugins={readmePlugins} />
      </div>
    </article>
  );
}

export default memo(MarkdownPreview);
