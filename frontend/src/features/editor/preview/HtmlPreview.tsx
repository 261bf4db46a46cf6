import { useCallback, useEffect, useRef } from "react";
import { useLoad } from "../../../ui";
import { t } from "../messages";
import { follow } from "./follow";
import { useLocalFiles } from "./localFiles";
import { sealHtml } from "./sealHtml";

export default function HtmlPreview({ path, text }: { path: string; text: string }) {
  const frame = useRef<HTMLIFrameElement>(null);
  const scroll = useRef({ left: 0, top: 0 });
  const read = useLocalFiles();
  const { value: sealed } = useLoad(
    useCallback(async () => read && sealHtml(path, text, read, () => scroll.current), [path, text, read]),
  );
  useEffect(() => {
    const onMessage = ({ source, data }: MessageEvent<Record<string, unknown> | null>) => {
      if (!data || source !== frame.current?.contentWindow) return;
      if (typeof data.href === "string") follow(path, data.href);
      else scroll.current = { left: Number(data.left), top: Number(data.top) };
    };
    addEventListener("message", onMessage);
    return () => removeEventListener("message", onMessage);
  }, [path]);
  if (!sealed) return null;
  const missing = sealed.missing.length > 0 && t("previewMissing", { paths: sealed.missing.join(", ") });
  return (
    <>
      {sealed.blocked && <p className="preview-note muted">{t("previewBlocked")}</p>}
      {missing && (
        <p className="preview-note muted truncate" title={missing}>
          {missing}
        </p>
      )}
      <iframe ref={frame} className="html-preview" title={t("preview")} sandbox="allow-scripts" srcDoc={sealed.html} />
    </>
  );
}
