import type { ElementContent, Parents } from "hast";
import { ImageOff } from "lucide-react";
import { type ComponentProps, createContext, type ReactNode, use, useCallback } from "react";
import ReactMarkdown, { type Components, defaultUrlTransform, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Link } from "../Link";
import { t } from "../messages";
import { FileLinks, PathLink, Paths } from "../Paths";
import { isWebAddress, openExternal } from "../system";
import { useLoad } from "../useLoad";
import { CodeBlock } from "./CodeBlock";
import { textOf } from "./textOf";

export interface MarkdownProps {
  text: string;
  /** Called for a link that is no web address. Without it, and outside `FileLinks`, such a link is plain text. */
  onLink?: (href: string) => void;
  /** Gives the data URL of an image that is no web address. Without it only the image's description shows. */
  loadImage?: (src: string) => Promise<string>;
  rehypePlugins?: Options["rehypePlugins"];
}

const Handlers = createContext<Pick<MarkdownProps, "onLink" | "loadImage">>({});
const InLink = createContext(false);

function Address({ href = "", title = href, children }: { href?: string; title?: string; children?: ReactNode }) {
  const { onLink } = use(Handlers);
  if (use(InLink) || !href || href.startsWith("//")) return children;
  const follow = isWebAddress(href) ? openExternal : onLink;
  const content = <InLink value>{children}</InLink>;
  if (!follow) return <PathLink href={href}>{content}</PathLink>;
  return (
    <Link title={title} follow={() => follow(href)}>
      {content}
    </Link>
  );
}

function Picture({ src = "", alt, ...rest }: ComponentProps<"img">) {
  const { loadImage } = use(Handlers);
  const remote = isWebAddress(src);
  const { value } = useLoad(
    useCallback(
      async () => (src.startsWith("data:") ? src : src && !remote ? loadImage?.(src) : undefined),
      [src, remote, loadImage],
    ),
  );
  if (value) return <img {...rest} src={value} alt={alt ?? ""} />;
  const chip = (
    <span className="markdown-image">
      <ImageOff size={12} />
      {alt || t("image")}
    </span>
  );
  return remote ? (
    <Address href={src} title={t("remoteImage", { address: src })}>
      {chip}
    </Address>
  ) : (
    chip
  );
}

const components: Components = {
  a: ({ href, id, node, children }) => {
    const link = <Address href={href}>{children}</Address>;
    const anchor = id ?? node?.properties.name;
    return anchor ? <span id={String(anchor)}>{link}</span> : link;
  },
  img: ({ node: _, ...props }) => <Picture {...props} />,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={t(checked ? "taskDone" : "taskOpen")} />
  ),
  table: ({ node: _, ...props }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="markdown-table" tabIndex={0}>
      <table {...props} />
    </div>
  ),
  pre: ({ node }) => {
    const code = node?.children[0];
    const classes = code?.type === "element" ? String(code.properties.className) : "";
    return (
      <CodeBlock
        code={node ? textOf(node).replace(/\n$/, "") : ""}
        language={/language-([\w+#-]+)/.exec(classes)?.[1]}
        line={node?.position?.start.line}
      />
    );
  },
  data: ({ value }) => <Paths text={String(value)} />,
};

/** Hands each text that could hold a path to `Paths`, as a data element. */
function markPaths(parent: Parents): void {
  parent.children.forEach((child, at) => {
    if (child.type === "element" && child.tagName !== "a" && child.tagName !== "pre") markPaths(child);
    if (child.type !== "text" || !/[./\\:]\S/.test(child.value)) return;
    const data: ElementContent = { type: "element", tagName: "data", properties: { value: child.value }, children: [] };
    parent.children[at] = data;
  });
}

const plugins = [remarkGfm];
const withPaths = [() => markPaths];

function safeAddress(url: string, key: string): string {
  const embedded = key === "src" && url.startsWith("data:image/");
  const fileAndLine = key === "href" && /^[\w.-]+\.\w+:\d+(:\d+)?$/.test(url); // looks like a scheme, and is not
  return embedded || fileAndLine ? url : defaultUrlTransform(url);
}

export default function Rendered({ text, rehypePlugins, ...handlers }: MarkdownProps) {
  const linking = use(FileLinks) && withPaths;
  return (
    <Handlers value={handlers}>
      <ReactMarkdown
        remarkPlugins={plugins}
        rehypePlugins={rehypePlugins ?? linking}
        components={components}
        urlTransform={safeAddress}
      >
        {text}
      </ReactMarkdown>
    </Handlers>
  );
}
