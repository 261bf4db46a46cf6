import { lazy, memo, Suspense } from "react";
import "./markdown/markdown.css";

export interface MarkdownProps {
  text: string;
  /** Called for a link that is no web address, such as a file's path. Without it such a link is plain text. */
  onLink?: (href: string) => void;
  /** Gives the data URL of an image that is no web address. Without it only the image's description shows. */
  loadImage?: (src: string) => Promise<string>;
}

const Rendered = lazy(() => import("./markdown/Rendered"));

/** Markdown from anywhere, made safe: HTML stays text, remote images do not load, and links leave the window alone. */
export const Markdown = memo((props: MarkdownProps) => (
  <div className="markdown selectable">
    <Suspense fallback={<p className="markdown-plain">{props.text}</p>}>
      <Rendered {...props} />
    </Suspense>
  </div>
));
