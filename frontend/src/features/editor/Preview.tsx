import { FileWarning } from "lucide-react";
import { useCallback, useEffect, useRef, useState } from "react";
import { Files } from "../../bridge/files";
import { request } from "../../shell/intents";
import { Empty, Markdown, openExternal, useLoad } from "../../ui";
import type { editor } from "../../ui/monaco";
import { baseName, resolveLink } from "../../ui/paths";
import { isWebAddress } from "../../ui/system";
import { t } from "./messages";
import { sealHtml } from "./sealHtml";
import { previewKind } from "./tabs";

/** The longest Markdown that is previewed, in characters. */
const maxMarkdown = 500_000;

function useText(model: editor.ITextModel): string {
  const [text, setText] = useState(() => model.getValue());
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const listener = model.onDidChangeContent(() => {
      clearTimeout(timer);
      timer = setTimeout(() => setText(model.getValue()), 150);
    });
    return () => {
      clearTimeout(timer);
      listener.dispose();
    };
  }, [model]);
  return text;
}

function follow(from: string, href: string) {
  const path = resolveLink(from, href);
  if (isWebAddress(href)) openExternal(href);
  else if (!/^[a-z][\w+.-]*:|^\/\/|^#/i.test(href) && path && !path.startsWith("../")) request("openFile", { path });
}

const slug = (heading: string) =>
  heading
    .trim()
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

function MarkdownPreview({ path, text }: { path: string; text: string }) {
  const page = useRef<HTMLElement>(null);
  const loadImage = useCallback((src: string) => Files.Image(resolveLink(path, src)), [path]);
  const onLink = useCallback(
    (href: string) => {
      if (!href.startsWith("#")) return follow(path, href);
      const headings = [...(page.current?.querySelectorAll("h1, h2, h3, h4, h5, h6") ?? [])];
      headings
        .find((heading) => `#${encodeURI(slug(heading.textContent))}`.toLowerCase() === href.toLowerCase())
        ?.scrollIntoView();
    },
    [path],
  );
  if (text.length > maxMarkdown)
    return <Empty icon={FileWarning} title={t("tooLongToPreview", { limit: maxMarkdown })} />;
  // Front matter would otherwise read as a rule and a heading.
  const body = text.replace(/^---\n([\w-]+:.*?)\n---(?=\n|$)/s, (_, matter) => `~~~~yaml\n${matter}\n~~~~`);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <article ref={page} className="markdown-preview" tabIndex={0} aria-label={t("preview")}>
      <Markdown text={body} onLink={onLink} loadImage={loadImage} />
    </article>
  );
}

function HtmlPreview({ path, text }: { path: string; text: string }) {
  const frame = useRef<HTMLIFrameElement>(null);
  const { value: sealed } = useLoad(
    useCallback(
      () =>
        sealHtml(text, {
          image: (src) => Files.Image(resolveLink(path, src)),
          stylesheet: (href) => Files.Stylesheet(resolveLink(path, href)),
        }),
      [path, text],
    ),
  );
  useEffect(() => {
    const onMessage = ({ source, data }: MessageEvent<{ href?: unknown } | null>) => {
      if (source === frame.current?.contentWindow && typeof data?.href === "string") follow(path, data.href);
    };
    addEventListener("message", onMessage);
    return () => removeEventListener("message", onMessage);
  }, [path]);
  if (!sealed) return null;
  return (
    <>
      {sealed.blocked && <p className="preview-note muted">{t("previewBlocked")}</p>}
      <iframe ref={frame} className="html-preview" title={t("preview")} sandbox="allow-scripts" srcDoc={sealed.html} />
    </>
  );
}

export function Preview({ path, model }: { path: string; model: editor.ITextModel }) {
  const text = useText(model);
  const kind = previewKind(path);
  return (
    <div className="preview">
      {kind === "markdown" && <MarkdownPreview path={path} text={text} />}
      {kind === "html" && <HtmlPreview path={path} text={text} />}
      {kind === "svg" && (
        <div className="image-view">
          <img src={svgAddress(text)} alt={baseName(path)} />
        </div>
      )}
    </div>
  );
}

/** As an image, an SVG runs no script and loads nothing. */
function svgAddress(text: string): string {
  return `data:image/svg+xml,${encodeURIComponent(text.replace(/\p{Surrogate}/gu, ""))}`;
}
