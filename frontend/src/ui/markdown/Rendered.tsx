import { ImageOff } from "lucide-react";
import { createContext, type MouseEvent, type ReactNode, use, useCallback } from "react";
import ReactMarkdown, { type Components, defaultUrlTransform } from "react-markdown";
import remarkGfm from "remark-gfm";
import { t } from "../messages";
import { isWebAddress, openExternal } from "../system";
import { useLoad } from "../useLoad";
import { CodeBlock } from "./CodeBlock";

export interface MarkdownProps {
  text: string;
  /** Called for a link that is no web address, such as a file's path. Without it such a link is plain text. */
  onLink?: (href: string) => void;
  /** Gives the data URL of an image that is no web address. Without it only the image's description shows. */
  loadImage?: (src: string) => Promise<string>;
}

const Handlers = createContext<Omit<MarkdownProps, "text">>({});

/** The real address never goes into href, where a middle click or a drag could navigate the window to it. */
function Link({ href = "", title, children }: { href?: string; title?: string; children?: ReactNode }) {
  const { onLink } = use(Handlers);
  const follow = isWebAddress(href) ? openExternal : href && !href.startsWith("//") ? onLink : undefined;
  if (!follow) return children;
  const onClick = (event: MouseEvent) => {
    event.preventDefault();
    event.stopPropagation();
    follow(href);
  };
  return (
    // biome-ignore lint/a11y/useValidAnchor: it is a link to a reader, and wraps like one
    <a href="#link" title={title ?? href} draggable={false} onClick={onClick} onAuxClick={onClick}>
      {children}
    </a>
  );
}

function Picture({ src = "", alt }: { src?: string; alt?: string }) {
  const { loadImage } = use(Handlers);
  const remote = isWebAddress(src);
  const { value } = useLoad(
    useCallback(
      async () => (src.startsWith("data:") ? src : src && !remote ? loadImage?.(src) : undefined),
      [src, remote, loadImage],
    ),
  );
  if (value) return <img src={value} alt={alt ?? ""} />;
  const chip = (
    <span className="markdown-image">
      <ImageOff size={12} />
      {alt || t("image")}
    </span>
  );
  return remote ? (
    <Link href={src} title={t("remoteImage", { address: src })}>
      {chip}
    </Link>
  ) : (
    chip
  );
}

const components: Components = {
  a: ({ href, children }) => <Link href={href}>{children}</Link>,
  img: ({ src, alt }) => <Picture src={src} alt={alt} />,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={t(checked ? "taskDone" : "taskOpen")} />
  ),
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="markdown-table" tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  pre: ({ node }) => {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    return (
      <CodeBlock
        code={text.replace(/\n$/, "")}
        language={/language-([\w+#-]+)/.exec(String(code.properties.className))?.[1]}
      />
    );
  },
};

const plugins = [remarkGfm];

function safeAddress(url: string, key: string): string {
  const embedded = key === "src" && url.startsWith("data:image/");
  const fileAndLine = key === "href" && /^[\w.-]+\.\w+:\d+(:\d+)?$/.test(url); // looks like a scheme, and is not
  return embedded || fileAndLine ? url : defaultUrlTransform(url);
}

export default function Rendered({ text, ...handlers }: MarkdownProps) {
  return (
    <Handlers value={handlers}>
      <ReactMarkdown remarkPlugins={plugins} components={components} urlTransform={safeAddress}>
        {text}
      </ReactMarkdown>
    </Handlers>
  );
}
