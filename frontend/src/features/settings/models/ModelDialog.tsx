import { ListRestart, PlugZap } from "lucide-react";
import { useEffect, useId, useState } from "react";
import { type Diagnosis, Models, type Preset, type SavedModel } from "../../../bridge/models";
import { Button, Dialog, Labelled, Notice, Select, say, TextField } from "../../../ui";
import { nameSettings } from "../../../ui/say";
import { useAction } from "../useAction";
import { draftOf, type Form, formOf, numbers, presetOf } from "./form";
import { MoreSettings } from "./MoreSettings";
import { t } from "./messages";

const fields = [...numbers, "name", "baseUrl", "model"] as const;
nameSettings(Object.fromEntries(fields.map((name) => [name, () => t(name)])));

interface Props {
  presets: Preset[];
  /** The model to edit. Without one, a model is added. */
  saved?: SavedModel;
  onClose: () => void;
}

export function ModelDialog(props: Props) {
  const preset = (props.saved && presetOf(props.saved, props.presets)) ?? props.presets[0];
  return preset ? <ModelForm {...props} initial={formOf(preset, props.saved)} /> : null;
}

function ModelForm({ presets, saved, onClose, initial }: Props & { initial: Form }) {
  // Only what was typed is held here, so the other fields follow the file.
  const [edits, setEdits] = useState<Partial<Form>>({});
  const form = { ...initial, ...edits };
  const [offered, setOffered] = useState<string[]>();
  const [diagnosis, setDiagnosis] = useState<Diagnosis>();
  const { busy, error, run, drop } = useAction();
  const listId = useId();
  useEffect(() => () => void Models.CancelTest(), []);

  const change = (part: Partial<Form>) => {
    setEdits((current) => ({ ...current, ...part }));
    setDiagnosis(undefined);
    if (busy === "test") void Models.CancelTest();
    drop("test");
    if (["baseUrl", "key", "headers"].some((field) => field in part)) drop("list");
  };
  const choosePreset = (id: string) => {
    const preset = presets.find((other) => other.id === id) ?? form.preset;
    // A key typed for one service must not go to the next.
    change({ preset, baseUrl: preset.baseUrl, model: preset.model, key: "", headers: "" });
    setOffered(undefined);
  };
  const list = () =>
    run("list", async (wanted) => {
      const ids = (await Models.ServerModels(draftOf(form, saved))).map(({ id }) => id);
      if (!wanted()) return;
      setOffered(ids);
      setEdits((current) => ((current.model ?? initial.model) ? current : { ...current, model: ids[0] ?? "" }));
    });
  const test = () =>
    run("test", async (wanted) => {
      setDiagnosis(undefined);
      const result = await Models.Test(draftOf(form, saved));
      if (wanted()) setDiagnosis(result);
    });
  const save = () =>
    run("save", async () => {
      await Models.Save(draftOf(form, saved));
      onClose();
    });

  const keyKept = saved?.hasKey && form.key === undefined;
  const { keyVariable } = form.preset;
  const ready = form.model.trim() !== "";
  const footer = (
    <>
      <Button icon={PlugZap} busy={busy === "test"} disabled={!ready} onClick={test}>
        {t("test")}
      </Button>
      <span className="spacer" />
      <Button variant="ghost" onClick={onClose}>
        {t("cancel")}
      </Button>
      <Button variant="primary" busy={busy === "save"} disabled={!ready} onClick={save}>
        {t("save")}
      </Button>
    </>
  );
  return (
    <Dialog title={saved ? t("editModel") : t("addModel")} width={620} onClose={onClose} footer={footer}>
      <div className="form-grid">
        <Labelled label={t("service")}>
          <Select value={form.preset.id} options={presets.map(presetOption)} onValue={choosePreset} />
        </Labelled>
        <Labelled label={t("name")}>
          <TextField value={form.name} placeholder={form.model} onValue={(name) => change({ name })} />
        </Labelled>
      </div>
      <Labelled label={t("baseUrl")}>
        <TextField
          mono
          value={form.baseUrl}
          placeholder="http://127.0.0.1:8080/v1"
          onValue={(baseUrl) => change({ baseUrl })}
        />
      </Labelled>
      <Labelled label={t("key")} hint={keyVariable ? t("keyHint", { variable: keyVariable }) : t("keyOptional")}>
        <TextField
          type="password"
          value={form.key ?? ""}
          placeholder={keyKept ? t("kept") : ""}
          onValue={(key) => change({ key: key || undefined })}
        />
      </Labelled>
      <div className="model-pick">
        <Labelled label={t("model")}>
          <TextField mono list={listId} value={form.model} onValue={(model) => change({ model })} />
        </Labelled>
        <Button icon={ListRestart} busy={busy === "list"} onClick={list}>
          {t("listModels")}
        </Button>
      </div>
      <datalist id={listId}>
        {offered?.map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      {offered && (
        <Select
          aria-label={t("offered", { n: offered.length })}
          value=""
          options={[
            { value: "", label: t("offered", { n: offered.length }) },
            ...offered.map((id) => ({ value: id, label: id })),
          ]}
          onValue={(model) => change({ model })}
        />
      )}
      <MoreSettings form={form} saved={saved} change={change} />
      <div ref={(node) => (error || diagnosis ? node?.scrollIntoView({ block: "nearest" }) : undefined)}>
        {error && <Notice tone="danger">{error}</Notice>}
        {diagnosis && <Verdict diagnosis={diagnosis} />}
      </div>
    </Dialog>
  );
}

const presetOption = ({ id, label }: Preset) => ({ value: id, label: id === "custom" ? t("custom") : label });

const verdicts = [
  "works",
  "works_as_text",
  "no_tool_call",
  "unreachable",
  "bad_key",
  "no_credit",
  "busy",
  "not_found",
] as const;

function Verdict({ diagnosis }: { diagnosis: Diagnosis }) {
  const verdict = verdicts.find((known) => known === diagnosis.verdict) ?? "refused";
  return (
    <Notice tone={diagnosis.usable ? "success" : verdict === "no_tool_call" ? "warning" : "danger"}>
      <div>{t(verdict)}</div>
      <div className="card-note">
        {diagnosis.usable ? t("measured", { ms: diagnosis.latencyMs, window: diagnosis.window }) : say(diagnosis.why)}
      </div>
    </Notice>
  );
}
