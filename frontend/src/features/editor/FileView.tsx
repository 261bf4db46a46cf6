import { FileQuestion, FileWarning, FileX } from "lucide-react";
import { useState } from "react";
import { type FileContent, Files } from "../../bridge/files";
import { Button, Empty, ErrorState, formatBytes, Loading, Notice, toastError } from "../../ui";
import { baseName, isAbsolute } from "../../ui/paths";
import { CodeEditor } from "./CodeEditor";
import { Comparison } from "./Comparison";
import { pickReopening } from "./format";
import { t } from "./messages";
import { Preview } from "./Preview";
import { type FileTab, patchTab, previewKind, type Side } from "./tabs";

function ImageView({ path, content }: { path: string; content: FileContent }) {
  const [dimensions, setDimensions] = useState<string>();
  const [broken, setBroken] = useState(false);
  const [actual, setActual] = useState(false);
  if (broken) return <Empty icon={FileWarning} title={t("brokenImage")} hint={formatBytes(content.size)} />;
  return (
    <>
      <button
        type="button"
        className="image-view"
        aria-pressed={actual}
        title={t("actualSize")}
        onClick={() => setActual(!actual)}
      >
        <img
          src={content.text}
          alt={baseName(path)}
          onError={() => setBroken(true)}
          onLoad={({ currentTarget: image }) => setDimensions(`${image.naturalWidth} × ${image.naturalHeight}`)}
        />
      </button>
      <p className="image-facts muted">
        {dimensions} · {formatBytes(content.size)}
      </p>
    </>
  );
}

function DiskNotice({ tab: { id, file, path, dirty, conflict, comparing, deleted } }: { tab: FileTab }) {
  if (deleted)
    return (
      <Notice
        tone="warning"
        actions={
          <Button small onClick={() => file.save().catch(toastError)}>
            {t("save")}
          </Button>
        }
      >
        {t("deletedOnDisk")}
      </Notice>
    );
  if (!conflict) return dirty && isAbsolute(path) && <Notice tone="warning">{t("outside")}</Notice>;
  const actions = (
    <>
      <Button small onClick={() => file.keep(conflict)}>
        {t("keep")}
      </Button>
      <Button small onClick={() => file.adopt(conflict)}>
        {t("reload")}
      </Button>
      {conflict.kind === "text" && (
        <Button small onClick={() => patchTab(id, { comparing: !comparing })}>
          {t(comparing ? "stopComparing" : "compare")}
        </Button>
      )}
    </>
  );
  return (
    <Notice tone="warning" actions={actions}>
      {t(comparing ? "comparingHint" : "changedOnDisk")}
    </Notice>
  );
}

function Placeholder({ tab }: { tab: FileTab }) {
  const { file, path, content, error } = tab;
  if (error) return <ErrorState title={t("cannotOpen")} error={error} onRetry={() => file.sync()} />;
  if (!content) return <Loading />;
  if (content.kind === "image") return <ImageView key={content.hash} path={path} content={content} />;
  if (content.kind === "missing") return <Empty icon={FileX} title={t("missing")} hint={path} />;
  const large = content.kind === "large";
  return (
    <Empty
      icon={large ? FileWarning : FileQuestion}
      title={t(large ? "large" : "binary")}
      hint={t(large ? "largeHint" : "binaryHint", { size: formatBytes(content.size) })}
    >
      <Button onClick={() => Files.Reveal(path).catch(toastError)}>{t("reveal")}</Button>
      {!large && <Button onClick={() => pickReopening(tab).catch(toastError)}>{t("reopenWith")}</Button>}
    </Empty>
  );
}

export function FileView({ tab, side }: { tab: FileTab; side: Side }) {
  const model = tab.content?.kind === "text" ? tab.file.model : undefined;
  if (!model) return <Placeholder tab={tab} />;
  const mode = previewKind(tab.path) ? tab.mode : "edit";
  return (
    <>
      <DiskNotice tab={tab} />
      <div className="editor-split">
        {tab.comparing && tab.conflict ? (
          <Comparison disk={tab.conflict.text} model={model} />
        ) : (
          <>
            {mode !== "preview" && <CodeEditor tab={tab} model={model} side={side} />}
            {mode !== "edit" && <Preview key={tab.id} path={tab.path} model={model} />}
          </>
        )}
      </div>
    </>
  );
}
