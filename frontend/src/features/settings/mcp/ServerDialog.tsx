import { useCallback, useState } from "react";
import { MCP, type ServerForm } from "../../../bridge/mcp";
import { Button, Dialog, Labelled, Notice, NumberField, Select, TextArea, TextField, toast } from "../../../ui";
import { nameSettings } from "../../../ui/say";
import { useAction } from "../useAction";
import { useLive } from "../useLive";
import { t } from "./messages";
import { SandboxSwitch } from "./Sandbox";
import { SignInFields, type TextKey } from "./SignInFields";

export const emptyForm: ServerForm = {
  name: "",
  transport: "stdio",
  target: "",
  dir: "",
  env: "",
  headers: "",
  clientId: "",
  clientSecret: "",
  timeoutSeconds: 0,
  grant: "",
  privateKey: "",
  clientMetadataUrl: "",
  scope: "",
  sandbox: false,
};

nameSettings({ name: () => t("name"), timeoutSeconds: () => t("timeout") });

/** With more settings open, the end of the dialog is out of view in a short window. */
const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: "nearest" });

interface Props {
  /** A form with a name edits that server. */
  initial: ServerForm;
  onClose: () => void;
  onSaved?: (name: string) => void;
}

export function ServerDialog({ initial, onClose, onSaved }: Props) {
  const load = useCallback(async () => (initial.name ? MCP.Form(initial.name) : undefined), [initial.name]);
  const saved = useLive(load, "mcp:changed").value;
  // Only what was typed is held here, so the other fields follow the file.
  const [edits, setEdits] = useState<Partial<ServerForm>>({});
  const form = { ...(saved ?? initial), ...edits };
  const { busy, error, run } = useAction();
  const bind = (name: TextKey) => ({
    value: form[name],
    onValue: (value: string) => setEdits({ ...edits, [name]: value }),
  });
  const save = () =>
    run("save", async () => {
      const askAgain = await MCP.Save(form, initial.name);
      if (askAgain.length > 0) toast(t("askAgain", { tools: askAgain.join(", ") }), { tone: "warning" });
      onSaved?.(form.name.trim());
      onClose();
    });
  const local = form.transport === "stdio";
  const transports = [
    { value: "stdio", label: t("stdio") },
    { value: "", label: t("anyHttp") },
    { value: "http", label: "Streamable HTTP" },
    { value: "sse", label: "SSE" },
  ];
  const roots = [
    ...(local ? [{ value: "", label: t("rootsAuto") }] : []),
    { value: "true", label: t("rootsYes") },
    { value: "false", label: t("rootsNo") },
  ];
  const footer = (
    <>
      <Button variant="ghost" onClick={onClose}>
        {t("cancel")}
      </Button>
      <Button variant="primary" busy={!!busy} disabled={!form.name.trim() || !form.target.trim()} onClick={save}>
        {t("save")}
      </Button>
    </>
  );
  return (
    <Dialog title={initial.name ? t("editServer") : t("add")} width={580} onClose={onClose} footer={footer}>
      <div className="form-grid">
        <Labelled label={t("name")}>
          <TextField {...bind("name")} />
        </Labelled>
        <Labelled label={t("transport")}>
          <Select {...bind("transport")} options={transports} />
        </Labelled>
      </div>
      <Labelled label={local ? t("command") : t("url")}>
        <TextField mono {...bind("target")} placeholder={local ? "npx -y some-server" : "https://example.com/mcp"} />
      </Labelled>
      <Labelled label={local ? t("env") : t("headers")} hint={t("secretsHint")}>
        <TextArea
          mono
          rows={3}
          {...bind(local ? "env" : "headers")}
          placeholder={local ? "API_TOKEN=…" : "Authorization: Bearer …"}
        />
      </Labelled>
      {local && <SandboxSwitch checked={form.sandbox} onValue={(sandbox) => setEdits({ ...edits, sandbox })} />}
      <details className="form-more" open={Boolean(initial.grant || initial.clientMetadataUrl)}>
        <summary>{t("more")}</summary>
        <div className="stacked">
          {local ? (
            <Labelled label={t("dir")} hint={t("dirHint")}>
              <TextField mono {...bind("dir")} />
            </Labelled>
          ) : (
            <SignInFields bind={bind} />
          )}
          <div className="form-grid">
            <Labelled label={t("timeout")} hint={t("timeoutHint")}>
              <NumberField
                value={form.timeoutSeconds}
                onCommit={(timeoutSeconds) => setEdits({ ...edits, timeoutSeconds })}
              />
            </Labelled>
            <Labelled label={t("roots")}>
              <Select
                options={roots}
                value={String(form.roots ?? (local ? "" : true))}
                onValue={(value) => setEdits({ ...edits, roots: value ? value === "true" : undefined })}
              />
            </Labelled>
          </div>
        </div>
      </details>
      {error && (
        <div ref={reveal}>
          <Notice tone="danger">{error}</Notice>
        </div>
      )}
    </Dialog>
  );
}
