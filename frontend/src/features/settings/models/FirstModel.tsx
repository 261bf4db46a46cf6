import { Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { type Found, type ModelList, Models } from "../../../bridge/models";
import { Button, ErrorState, Loading, openExternal, Select, toastError, useLoad } from "../../../ui";
import { useLive } from "../useLive";
import { Download } from "./Download";
import { draftOf, formOf } from "./form";
import { ModelDialog } from "./ModelDialog";
import { t } from "./messages";
import "../cards.css";
import "./models.css";

/** Sets up a first model, with no typing if this computer has a key or a server. Go emits "models:changed" once one is saved. */
export function FirstModel() {
  const list = useLive(Models.List, "models:changed");
  const discovery = useLoad(Models.Discover);
  const [adding, setAdding] = useState(false);
  const error = list.error ?? discovery.error;
  if (error) return <ErrorState error={error} onRetry={() => Promise.all([list.reload(), discovery.reload()])} />;
  if (!list.value || !discovery.value) return <Loading label={t("looking")} />;
  const known = list.value;
  const { found, download } = discovery.value;
  return (
    <section className="first-model stacked" aria-label={t("firstTitle")}>
      <div>
        <h3>{t("firstTitle")}</h3>
        <p className="muted">{found.length > 0 ? t("firstFound") : t("firstNothing")}</p>
      </div>
      {(found.length > 0 || download) && (
        <ul className="cards">
          {found.map((one) => (
            <FoundCard key={one.preset.id} found={one} list={known} />
          ))}
          {download && <Download offer={download} />}
        </ul>
      )}
      <div className="hstack">
        <Button variant={found.length > 0 ? "default" : "primary"} icon={Plus} onClick={() => setAdding(true)}>
          {t("addModel")}
        </Button>
        <Button variant="ghost" icon={RefreshCw} onClick={discovery.reload}>
          {t("lookAgain")}
        </Button>
      </div>
      {found.length === 0 && !download && (
        <div className="stacked first-install">
          <p className="muted">{t("install")}</p>
          <div className="hstack">
            <Button small onClick={() => openExternal("https://ollama.com/download")}>
              {t("get", { name: "Ollama" })}
            </Button>
            <Button small onClick={() => openExternal("https://github.com/ggml-org/llama.cpp")}>
              {t("get", { name: "llama.cpp" })}
            </Button>
          </div>
        </div>
      )}
      <p className="card-note">{t("privacy")}</p>
      {adding && <ModelDialog presets={known.presets} onClose={() => setAdding(false)} />}
    </section>
  );
}

function FoundCard({ found: { preset, models }, list }: { found: Found; list: ModelList }) {
  const [model, setModel] = useState(models[0] ?? "");
  const use = () => {
    // The address is kept even if it is the preset's, since discovery may have been told of another.
    const draft = draftOf({ ...formOf(preset), model });
    const taken = list.saved.some(({ name }) => name === model);
    const name = taken ? `${model} (${preset.label})` : model.slice(-100);
    return Models.Save({ model: { ...draft.model, name, baseUrl: preset.local ? preset.baseUrl : undefined } });
  };
  return (
    <li className="card">
      <div className="card-main">
        <strong>{preset.label}</strong>
        {models.length > 1 ? (
          <Select
            aria-label={t("model")}
            value={model}
            options={models.map((value) => ({ value, label: value }))}
            onValue={setModel}
          />
        ) : (
          <span className="truncate">{model}</span>
        )}
        <span className="card-note truncate">
          {preset.local ? t("runningAt", { address: preset.baseUrl }) : t("keyIn", { variable: preset.keyVariable })}
        </span>
      </div>
      <Button
        small
        variant="primary"
        aria-label={t("useNamed", { name: preset.label })}
        onClick={() => use().catch(toastError)}
      >
        {t("use")}
      </Button>
    </li>
  );
}
