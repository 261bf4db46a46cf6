import { useState } from "react";
import { Skills } from "../../../bridge/skills";
import { workbench } from "../../../shell/workbench";
import { Button, Dialog, Labelled, Notice, Select, TextArea, TextField } from "../../../ui";
import { useAction } from "../useAction";
import { t } from "./messages";
import { modes } from "./words";

export function CreateDialog({ onClose, onCreated }: { onClose: () => void; onCreated: (path: string) => void }) {
  const scopes = workbench.root ? (["project", "user"] as const) : (["user"] as const);
  const [name, setName] = useState("");
  const [description, setDescription] = useState("");
  const [mode, setMode] = useState<(typeof modes)[number]>("instructions");
  const [scope, setScope] = useState<"project" | "user">(scopes[0]);
  const { busy, error, run } = useAction();
  const create = () =>
    run("create", async () => {
      onCreated(await Skills.Create(name.trim(), description, mode, scope));
      onClose();
    });
  const footer = (
    <>
      <Button variant="ghost" onClick={onClose}>
        {t("cancel")}
      </Button>
      <Button variant="primary" busy={!!busy} disabled={!name.trim() || !description.trim()} onClick={create}>
        {t("createIt")}
      </Button>
    </>
  );
  return (
    <Dialog title={t("create")} width={520} onClose={onClose} footer={footer}>
      <Labelled label={t("name")}>
        <TextField mono value={name} placeholder="release-notes" onValue={setName} />
      </Labelled>
      <Labelled label={t("description")} hint={t("descriptionHint")}>
        <TextArea rows={2} value={description} onValue={setDescription} />
      </Labelled>
      <div className="form-grid">
        <Labelled label={t("template")} hint={t(`${mode}Hint`)}>
          <Select value={mode} options={modes.map((value) => ({ value, label: t(value) }))} onValue={setMode} />
        </Labelled>
        <Labelled label={t("scope")} hint={t(`${scope}Hint`)}>
          <Select value={scope} options={scopes.map((value) => ({ value, label: t(value) }))} onValue={setScope} />
        </Labelled>
      </div>
      {error && <Notice tone="danger">{error}</Notice>}
    </Dialog>
  );
}
