import { lazy, memo, Suspense } from "react";
import { blocksOf } from "./markdown/blocks";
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

const Block = memo(({ text }: { text: string }) => <Rendered text={text} />);

/** Markdown that is still being written. Only its last block is parsed again as it grows. */
export function GrowingMarkdown({ text }: { text: string }) {
  return (
    <div className="markdown selectable">
      <Suspense fallback={<p className="markdown-plain">{text}</p>}>
        {blocksOf(text).map((block, index) => (
          <Block key={String(index)} text={block} />
        ))}
      </Suspense>
    </div>
  );
}
