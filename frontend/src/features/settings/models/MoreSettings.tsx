import type { SavedModel } from "../../../bridge/models";
import { Button, Labelled, Select, Switch, TextArea, TextField } from "../../../ui";
import type { Form, NumberName } from "./form";
import { t } from "./messages";

const efforts = ["none", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

interface Props {
  form: Form;
  saved?: SavedModel;
  change: (part: Partial<Form>) => void;
}

/** The settings that most models do not need. */
export function MoreSettings({ form, saved, change }: Props) {
  const number = (name: NumberName, placeholder = t("automatic")) => (
    <Labelled label={t(name)}>
      <TextField
        inputMode="decimal"
        value={form[name]}
        placeholder={placeholder}
        onValue={(text) => change({ [name]: text })}
      />
    </Labelled>
  );
  const toggle = (name: "textTools" | "noImages") => (
    <div className="form-check">
      <Switch aria-label={t(name)} checked={form[name]} onValue={(on) => change({ [name]: on })} />
      <span>{t(name)}</span>
    </div>
  );
  const headersKept = saved?.hasHeaders && form.headers === undefined;
  return (
    <details className="form-more">
      <summary>{t("more")}</summary>
      <div className="stacked">
        <div className="form-grid">
          {number("temperature")}
          {number("maxOutput")}
          {number("contextWindow")}
          <Labelled label={t("effort")}>
            <Select
              value={form.effort}
              options={[{ value: "", label: t("automatic") }, ...efforts.map((value) => ({ value, label: t(value) }))]}
              onValue={(effort) => change({ effort })}
            />
          </Labelled>
          {number("priority", t("noFailover"))}
          {number("silenceSeconds")}
          {number("priceInput")}
          {number("priceOutput")}
          {number("priceCached")}
        </div>
        {toggle("textTools")}
        {toggle("noImages")}
        <Labelled label={t("headers")} hint={t("headersHint")}>
          <TextArea
            mono
            rows={2}
            value={form.headers ?? ""}
            placeholder={headersKept ? t("kept") : "X-Team: platform"}
            onValue={(headers) => change({ headers: headers || undefined })}
          />
        </Labelled>
        {(headersKept || (saved?.hasKey && form.key === undefined)) && (
          <div>
            <Button small onClick={() => change({ key: "", headers: "" })}>
              {t("forgetSecrets")}
            </Button>
          </div>
        )}
      </div>
    </details>
  );
}
