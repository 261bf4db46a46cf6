import { Download as DownloadIcon } from "lucide-react";
import { create } from "zustand";
import { onEvent } from "../../../bridge/events";
import { Models, type Offer, type Progress } from "../../../bridge/models";
import { Button, errorText, formatBytes, Notice, say } from "../../../ui";
import { t } from "./messages";

/** A download outlasts the page that started it. */
const useDownload = create<{ progress?: Progress; error?: string }>(() => ({}));

async function download(offer: Offer) {
  useDownload.setState({ progress: { status: { text: "" }, done: 0, total: 0 }, error: undefined });
  const stop = onEvent<Progress>("models:progress", (progress) => useDownload.setState({ progress }));
  const error = await Models.Download(offer).then(() => undefined, errorText);
  stop();
  useDownload.setState({ progress: undefined, error });
}

export function Download({ offer }: { offer: Offer }) {
  const { progress, error } = useDownload();
  const via = offer.via === "ollama" ? "Ollama" : "llama-server";
  const sizes = { size: formatBytes(offer.bytes), memory: formatBytes(offer.memory), window: offer.window };
  return (
    <li className="stacked">
      <div className="card">
        <div className="card-main">
          <strong className="truncate" title={offer.model}>
            {offer.model}
          </strong>
          {progress ? (
            <>
              <progress aria-label={t("downloading")} max={progress.total || 1} value={progress.done} />
              <span className="card-note truncate">
                {progress.total > 0 && `${formatBytes(progress.done)} / ${formatBytes(progress.total)} · `}
                {say(progress.status) || t("downloading")}
              </span>
            </>
          ) : (
            <span className="card-note">{t("downloadHint", { ...sizes, via })}</span>
          )}
        </div>
        {progress ? (
          <Button small onClick={() => Models.CancelDownload()}>
            {t("cancel")}
          </Button>
        ) : (
          <Button small icon={DownloadIcon} onClick={() => download(offer)}>
            {t("download")}
          </Button>
        )}
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
    </li>
  );
}
