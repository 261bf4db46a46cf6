import { ArrowDown, ArrowUp, Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { type ModelList, Models, type SavedModel } from "../../../bridge/models";
import { Badge, Button, confirm, ErrorState, IconButton, Loading, Section, Switch, toastError } from "../../../ui";
import { language } from "../../../ui/i18n";
import { useLive } from "../useLive";
import { FirstModel } from "./FirstModel";
import { presetOf } from "./form";
import { Learnt } from "./Learnt";
import { ModelDialog } from "./ModelDialog";
import { t } from "./messages";
import { Usage } from "./Usage";

const longDate = (day: string) => new Date(`${day}T12:00`).toLocaleDateString(language(), { dateStyle: "long" });

export default function ModelsPage() {
  const { value: list, error, reload } = useLive(Models.List, "models:changed");
  const [editing, setEditing] = useState<{ saved?: SavedModel }>();
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!list) return <Loading />;
  const edited = list.saved.find(({ name }) => name === editing?.saved?.name) ?? editing?.saved;
  const add = (
    <Button icon={Plus} onClick={() => setEditing({})}>
      {t("addModel")}
    </Button>
  );
  return (
    <>
      {list.saved.length === 0 ? (
        <div className="section">
          <FirstModel />
        </div>
      ) : (
        <Section title={t("saved")} hint={t("savedHint")} actions={add}>
          <ul className="cards">
            {list.saved.map((model) => (
              <ModelCard key={model.name} model={model} list={list} onEdit={() => setEditing({ saved: model })} />
            ))}
          </ul>
          <p className="card-note catalogue-note">{t("catalogue", { date: longDate(list.catalogueDate) })}</p>
        </Section>
      )}
      <Learnt />
      <Usage />
      {editing && <ModelDialog presets={list.presets} saved={edited} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function ModelCard({ model, list, onEdit }: { model: SavedModel; list: ModelList; onEdit: () => void }) {
  const { name, priority } = model;
  const at = list.saved.indexOf(model);
  const preset = presetOf(model, list.presets);
  const setFailover = (on: boolean) => {
    const last = Math.max(0, ...list.saved.map((other) => other.priority ?? 0));
    return Models.Save({ model: { ...model, priority: on ? last + 1 : undefined }, replaces: name }).catch(toastError);
  };
  const remove = async () => {
    const question = { title: t("deleteNamed", { name }), message: t("deleteHint"), action: t("delete"), danger: true };
    if (await confirm(question)) await Models.Remove(name).catch(toastError);
  };
  return (
    <li className="card" aria-label={name} data-current={name === list.current}>
      <input
        type="radio"
        name="current-model"
        aria-label={t("useNamed", { name })}
        checked={name === list.current}
        onChange={() => Models.Use(name).catch(toastError)}
      />
      <div className="card-main">
        <div className="card-title">
          <strong className="truncate">{name}</strong>
          {name === list.current && <Badge tone="accent">{t("current")}</Badge>}
          {priority !== undefined && <Badge>{t("priorityIs", { n: priority })}</Badge>}
        </div>
        <span className="card-note truncate">{`${model.model} · ${model.baseUrl ?? preset?.label}`}</span>
      </div>
      <span className="card-note">{t("failover")}</span>
      <Switch aria-label={t("failoverTo", { name })} checked={priority !== undefined} onValue={setFailover} />
      <div className="model-actions">
        <IconButton
          icon={ArrowUp}
          label={t("moveUp")}
          disabled={at === 0}
          onClick={() => Models.Move(name, at - 1).catch(toastError)}
        />
        <IconButton
          icon={ArrowDown}
          label={t("moveDown")}
          disabled={at === list.saved.length - 1}
          onClick={() => Models.Move(name, at + 1).catch(toastError)}
        />
        <IconButton icon={Pencil} label={t("edit")} onClick={onEdit} />
        <IconButton icon={Trash2} label={t("delete")} onClick={remove} />
      </div>
    </li>
  );
}
