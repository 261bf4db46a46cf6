import type { ServerForm } from "../../../bridge/mcp";
import { Labelled, Select, TextArea, TextField } from "../../../ui";
import { t } from "./messages";

export type TextKey = Exclude<keyof ServerForm, "timeoutSeconds" | "sandbox" | "roots">;

/** How a server at a URL is signed in to. */
export function SignInFields({
  bind,
}: {
  bind: (name: TextKey) => { value: string; onValue: (value: string) => void };
}) {
  const itself = bind("grant").value === "client_credentials";
  const grants = [
    { value: "", label: t("grantBrowser") },
    { value: "client_credentials", label: t("grantClient") },
  ];
  return (
    <>
      <div className="form-grid">
        <Labelled label={t("grant")}>
          <Select {...bind("grant")} options={grants} />
        </Labelled>
        <Labelled label={t("scope")}>
          <TextField {...bind("scope")} placeholder={t("scopeHint")} />
        </Labelled>
      </div>
      <div className="form-grid">
        <Labelled label={t("clientId")} hint={itself ? undefined : t("clientHint")}>
          <TextField {...bind("clientId")} />
        </Labelled>
        <Labelled label={t("clientSecret")}>
          <TextField type="password" {...bind("clientSecret")} />
        </Labelled>
      </div>
      {itself ? (
        <Labelled label={t("privateKey")} hint={t("privateKeyHint")}>
          <TextArea mono rows={2} {...bind("privateKey")} />
        </Labelled>
      ) : (
        <Labelled label={t("clientDocument")} hint={t("clientDocumentHint")}>
          <TextField mono {...bind("clientMetadataUrl")} placeholder="https://example.com/client.json" />
        </Labelled>
      )}
    </>
  );
}
