import { FileDiff, History, Layers, Plus, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { Runs } from "../../bridge/runs";
import { standing } from "../../run/look";
import { isGoing, lastRun, useConversation, useDriven } from "../../run/store";
import { runCommand } from "../../shell/commands";
import { request } from "../../shell/intents";
import { Badge, Boundary, Button, Empty, IconButton, Notice, Spinner, toastError } from "../../ui";
import { Adoption } from "./Adoption";
import { openConversation, useView } from "./actions";
import { Composer } from "./Composer";
import { Conversations } from "./Conversations";
import { Meter } from "./Meter";
import { t } from "./messages";
import { useModels } from "./models";
import { Plan } from "./Plan";
import { Request } from "./Request";
import { Transcript } from "./Transcript";
import { useSetup } from "./terms";
import "./chat.css";
import "./composer.css";
import "./transcript.css";

function Header() {
  const now = useConversation(useShallow(standing));
  const changed = useConversation((state) => state.runs.findLast(({ revision }) => revision > 0)?.run);
  const list = useView((view) => view.list);
  return (
    <header className="pane-header chat-header">
      <h2>{t(list ? "conversations" : "chat")}</h2>
      <span role="status">
        {now && !list && (
          <Badge tone={now.tone} icon={now.busy ? undefined : now.icon}>
            {now.busy && <Spinner size={11} />}
            {now.label}
          </Badge>
        )}
      </span>
      <span className="spacer" />
      {changed && (
        <IconButton
          icon={FileDiff}
          label={t("reviewChanges")}
          onClick={() => request("openChanges", { run: changed })}
        />
      )}
      <IconButton icon={Layers} label={t("allRuns")} onClick={() => runCommand("runs.open")} />
      <IconButton
        icon={History}
        label={t("conversations")}
        pressed={list}
        onClick={() => useView.setState({ list: !list })}
      />
      <IconButton icon={Plus} label={t("newConversation")} onClick={() => openConversation("")} />
    </header>
  );
}

function Greeting() {
  const { checks = [], untrusted } = useSetup();
  return (
    <div className="greeting">
      <Empty icon={ShieldCheck} title={t("emptyTitle")} hint={t("emptyHint")} />
      <Adoption />
      {checks.length > 0 && (
        <div className="greeting-checks">
          <span className="muted">{t("checksInUse")}</span>
          {checks.map((check) => (
            <code key={check}>{check}</code>
          ))}
        </div>
      )}
      {untrusted && (
        <Notice
          actions={
            <Button small onClick={() => request("openSettings", { page: "security" })}>
              {t("trust")}
            </Button>
          }
        >
          {t("untrusted")}
        </Notice>
      )}
    </div>
  );
}

function Elsewhere() {
  const id = useConversation((state) => state.id);
  const others = useDriven(useShallow(({ runs }) => runs.filter((run) => isGoing(run) && run.conversation !== id)));
  const other = others.find(({ request }) => request) ?? others.find(({ checkout, parent }) => !checkout && !parent);
  if (!other) return null;
  const show = (
    <Button small onClick={() => openConversation(other.conversation)}>
      {t("show")}
    </Button>
  );
  return (
    <Notice tone={other.request && "warning"} actions={show}>
      {t(other.request ? "waitsElsewhere" : "elsewhere")}
    </Notice>
  );
}

function Baselining() {
  const run = useConversation(lastRun);
  if (!run?.baselining) return null;
  const skip = (
    <Button small onClick={() => Runs.SkipBaseline(run.run).catch(toastError)}>
      {t("skip")}
    </Button>
  );
  return <Notice actions={skip}>{t("baselining")}</Notice>;
}

/** The right column. `firstModel` is the form that adds a model, shown while there is none. */
export function Chat({ firstModel }: { firstModel: ReactNode }) {
  const id = useConversation((state) => state.id);
  const list = useView((view) => view.list);
  const needsModel = useModels((state) => state.loaded && state.names.length === 0);
  let body = (
    <>
      {id ? <Transcript key={id} /> : <Greeting />}
      <Elsewhere />
      <Baselining />
      <Plan />
      <Request />
      <Meter />
      <Composer />
    </>
  );
  if (list) body = <Conversations />;
  else if (needsModel && !id) {
    body = (
      <div className="first-model-slot">
        <Boundary>{firstModel}</Boundary>
      </div>
    );
  }
  return (
    <div className="pane chat">
      <Header />
      {body}
    </div>
  );
}
