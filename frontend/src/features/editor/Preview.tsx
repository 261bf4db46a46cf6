import { FileWarning } from "lucide-react";
import { lazy, Suspense, useEffect, useState } from "react";
import { Empty } from "../../ui";
import type { editor } from "../../ui/monaco";
import { baseName } from "../../ui/paths";
import { t } from "./messages";
import { previewKind } from "./tabs";

const HtmlPreview = lazy(() => import("./preview/HtmlPreview"));
const MarkdownPreview = lazy(() => import("./preview/MarkdownPreview"));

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

export function Preview({ path, model }: { path: string; model: editor.ITextModel }) {
  const text = useText(model);
  const kind = previewKind(path);
  return (
    <div className="preview">
      <Suspense>
        {kind === "markdown" &&
          (text.length > maxMarkdown ? (
            <Empty icon={FileWarning} title={t("tooLongToPreview", { limit: maxMarkdown })} />
          ) : (
            <MarkdownPreview path={path} text={text} model={model} />
          ))}
        {kind === "html" && <HtmlPreview path={path} text={text} />}
      </Suspense>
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
