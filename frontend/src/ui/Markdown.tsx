import { lazy, memo, Suspense } from "react";
import type { MarkdownProps } from "./markdown/Rendered";
import "./markdown/markdown.css";

const Rendered = lazy(() => import("./markdown/Rendered"));

/** Markdown from anywhere, made safe: HTML stays text, remote images do not load, and links leave the window alone. */
export const Markdown = memo((props: MarkdownProps) => (
  <div className="markdown selectable">
    <Suspense fallback={<p className="markdown-plain">{props.text}</p>}>
      <Rendered {...props} />
    </Suspense>
  </div>
));
