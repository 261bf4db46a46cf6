import { ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { Runs } from "../../bridge/runs";
import { isGoing, lastRun, useConversation, useDriven } from "../../run/store";
import { request } from "../../shell/intents";
import { Boundary, Button, Empty, Notice, toastError } from "../../ui";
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

export function ChatBody({ firstModel }: { firstModel: ReactNode }) {
  const id = useConversation((state) => state.id);
  const list = useView((view) => view.list);
  const needsModel = useModels((state) => state.loaded && state.names.length === 0);
  if (list) return <Conversations />;
  if (needsModel && !id) {
    return (
      <div className="first-model-slot">
        <Boundary>{firstModel}</Boundary>
      </div>
    );
  }
  return (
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
}
