import { type ReactNode, useState } from "react";
import { Git } from "../../bridge/git";
import { Button, Dialog, errorText, Labelled, Notice, TextField } from "../../ui";
import { useWork } from "./actions";
import { t } from "./messages";
import { refresh } from "./status";

const close = () => useWork.setState({ dialog: undefined });

interface FormProps {
  title: string;
  action: string;
  ready: boolean;
  save: () => Promise<void>;
  children: (submit: () => void) => ReactNode;
}

function Form({ title, action, ready, save, children }: FormProps) {
  const [{ busy, error }, setState] = useState<{ busy?: boolean; error?: unknown }>({});
  const submit = () => {
    if (!ready || busy) return;
    setState({ busy: true });
    save()
      .then(close, (error: unknown) => setState({ error }))
      .then(refresh);
  };
  const footer = (
    <>
      <Button onClick={() => (busy ? Git.Cancel() : close())}>{t("cancel")}</Button>
      <Button variant="primary" busy={busy} disabled={!ready} onClick={submit}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={close} footer={footer}>
      {children(submit)}
      {Boolean(error) && (
        <Notice tone="danger">
          <span className="program-words">{errorText(error)}</span>
        </Notice>
      )}
    </Dialog>
  );
}

function NewBranch() {
  const [name, setName] = useState("");
  return (
    <Form
      title={t("newBranch")}
      action={t("create")}
      ready={name.trim() !== ""}
      save={() => Git.NewBranch(name.trim())}
    >
      {(submit) => (
        <Labelled label={t("name")} hint={t("branchHint")}>
          <TextField autoFocus value={name} onValue={setName} onEnter={submit} />
        </Labelled>
      )}
    </Form>
  );
}

function Identity() {
  const [name, setName] = useState("");
  const [email, setEmail] = useState("");
  const ready = name.trim() !== "" && email.trim() !== "";
  return (
    <Form
      title={t("identity")}
      action={t("save")}
      ready={ready}
      save={() => Git.SetIdentity(name.trim(), email.trim())}
    >
      {(submit) => (
        <>
          <Labelled label={t("yourName")}>
            <TextField autoFocus value={name} onValue={setName} onEnter={submit} />
          </Labelled>
          <Labelled label={t("email")} hint={t("identityHint")}>
            <TextField value={email} onValue={setEmail} onEnter={submit} />
          </Labelled>
        </>
      )}
    </Form>
  );
}

export function Dialogs() {
  const { dialog, failure } = useWork();
  if (dialog === "branch") return <NewBranch />;
  if (dialog === "identity") return <Identity />;
  if (!dialog) return null;
  return (
    <Dialog title={t("failed")} width={820} onClose={close}>
      <div className="program-words mono selectable">{errorText(failure)}</div>
    </Dialog>
  );
}
