import { ExternalLink } from "lucide-react";
import { useId, useRef } from "react";
import { create } from "zustand";
import { MCP } from "../bridge/mcp";
import type { Form, FormField, Summary } from "../bridge/runs";
import { Button, Labelled, Notice, openExternal, Select, say, TextField, toastError } from "../ui";
import { answer, useJustAnswered } from "./answering";
import { t } from "./messages";
import "./run.css";

interface Draft {
  seq?: number;
  values?: Record<string, string[]>;
  faults?: Awaited<ReturnType<typeof MCP.FormFaults>>;
  opened?: boolean;
}

/** What was typed, by run. It outlives the card, which the chat and the Runs view both draw. */
const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

const examples: Record<string, string | undefined> = {
  email: "name@example.com",
  uri: "https://example.com",
  date: "2030-12-31",
  "date-time": "2030-12-31T09:30:00Z",
};

interface BlankProps {
  field: FormField;
  typed: string[];
  fault?: string;
  onTyped: (typed: string[]) => void;
}

function Blank({ field, typed, fault, onTyped }: BlankProps) {
  const id = useId();
  const { kind, options = [], required } = field;
  const label = required && kind !== "boolean" ? t("requiredField", { title: field.title }) : field.title;
  const invalid = { "aria-invalid": Boolean(fault) };
  const note = fault ? <p role="alert">{fault}</p> : field.description && <p>{field.description}</p>;
  const box = (title: string, checked: boolean, onChange: (checked: boolean) => void, key?: string) => (
    <label key={key} className="tick">
      <input type="checkbox" {...invalid} checked={checked} onChange={(event) => onChange(event.target.checked)} />
      {title}
    </label>
  );
  if (kind === "boolean") {
    return (
      <div className="labelled">
        {box(label, typed[0] === "true", (checked) => onTyped([String(checked)]))}
        {note}
      </div>
    );
  }
  if (kind === "anyOf") {
    const toggle = (value: string) => (checked: boolean) =>
      onTyped(checked ? [...typed, value] : typed.filter((other) => other !== value));
    return (
      <fieldset className="labelled" aria-labelledby={id}>
        <span id={id}>{label}</span>
        <div className="ticks">
          {options.map(({ value, title }) => box(title, typed.includes(value), toggle(value), value))}
        </div>
        {note}
      </fieldset>
    );
  }
  // Options go by their place, since "" may be the value of one.
  const places = [{ value: "-1", label: "" }, ...options.map(({ title }, at) => ({ value: String(at), label: title }))];
  return (
    <Labelled label={label} hint={field.description} error={fault}>
      {kind === "oneOf" ? (
        <Select
          {...invalid}
          options={places}
          value={String(options.findIndex(({ value }) => value === typed[0]))}
          onValue={(place) => onTyped(options.filter((_, at) => String(at) === place).map(({ value }) => value))}
        />
      ) : (
        <TextField
          {...invalid}
          inputMode={kind === "text" ? undefined : "decimal"}
          placeholder={examples[field.format ?? ""]}
          value={typed[0] ?? ""}
          onValue={(text) => onTyped([text])}
        />
      )}
    </Labelled>
  );
}

/** An MCP server's form, or the page that it wants visited. */
export function ServerRequest({ run, form }: { run: Summary; form: Form }) {
  const seq = run.request?.seq;
  const waits = useJustAnswered();
  const card = useRef<HTMLFormElement>(null);
  const kept = useDrafts((drafts) => drafts[run.run]);
  const draft: Draft = kept?.seq === seq ? { ...kept } : { seq };
  const keep = (change: Draft) =>
    useDrafts.setState(({ [run.run]: now }) => ({ [run.run]: { ...(now?.seq === seq ? now : { seq }), ...change } }));
  const { fields = [], url, host = "" } = form;
  const values = {
    ...Object.fromEntries(
      fields.map((field) => [field.name, field.default ?? (field.kind === "boolean" ? ["false"] : [])]),
    ),
    ...draft.values,
  };
  const faults = new Map(Object.entries(draft.faults ?? {}));
  const type = (name: string) => (typed: string[]) => {
    faults.delete(name);
    keep({ values: { ...values, [name]: typed }, faults: Object.fromEntries(faults) });
  };
  const send = async () => {
    const found = await MCP.FormFaults(form, values);
    keep({ faults: found });
    const first = fields.findIndex(({ name }) => Object.hasOwn(found, name));
    if (first < 0) return answer(run, "accept", "", values);
    const blank = card.current?.querySelectorAll(".labelled")[first];
    blank?.querySelector<HTMLElement>("input, select")?.focus({ preventScroll: true });
    blank?.scrollIntoView({ block: "center" });
  };
  const open = () => {
    if (url) openExternal(url);
    keep({ opened: true });
  };
  const title = t("serverAsks", { server: form.server });
  return (
    <form
      ref={card}
      className="dock request server-request"
      aria-label={title}
      onSubmit={(event) => {
        event.preventDefault();
        send().catch(toastError);
      }}
    >
      <h3>{title}</h3>
      <div className="blanks" tabIndex={fields.length > 0 ? undefined : 0}>
        <p className="server-message selectable">{form.message}</p>
        {url && (
          <>
            <p>
              {t("pageAt")} <strong>{host}</strong>
            </p>
            <p className="mono muted selectable">{url}</p>
            {host.includes("xn--") && <Notice tone="warning">{t("lookAlike")}</Notice>}
          </>
        )}
        {fields.map((field) => (
          <Blank
            key={field.name}
            field={field}
            typed={values[field.name] ?? []}
            fault={faults.has(field.name) ? say(faults.get(field.name)) : undefined}
            onTyped={type(field.name)}
          />
        ))}
      </div>
      <div className="dock-actions">
        {url && (
          <Button
            small
            variant={draft.opened ? undefined : "primary"}
            icon={ExternalLink}
            disabled={waits}
            onClick={open}
          >
            {t("openPage")}
          </Button>
        )}
        <Button small type="submit" variant={url && !draft.opened ? undefined : "primary"} disabled={waits}>
          {t(url ? "doneThere" : fields.length > 0 ? "sendForm" : "acceptForm")}
        </Button>
        <Button small disabled={waits} title={t("declineHint")} onClick={() => answer(run, "decline")}>
          {t("decline")}
        </Button>
        <Button small variant="ghost" disabled={waits} title={t("cancelHint")} onClick={() => answer(run, "cancel")}>
          {t("cancelForm")}
        </Button>
      </div>
    </form>
  );
}
