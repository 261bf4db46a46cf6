import { useState } from "react";
import type { EventOf } from "../../bridge/runs";
import { useConversation } from "../../run/store";
import { Button, say, TextField } from "../../ui";
import { answer } from "./actions";
import { t } from "./messages";
import { Diff, Output } from "./Output";

function Approval({ request: { tool, action, prefixes } }: { request: EventOf<"approval_requested"> }) {
  const [reason, setReason] = useState("");
  const writes = tool === "file_write" || tool === "file_edit";
  const file = writes ? "approveFile" : "approveRead";
  const title = action.kind === "file" ? file : action.kind === "command" ? "approveCommand" : "approveCall";
  return (
    <section className="dock request" aria-label={t("approval")}>
      <h3>{t(title)}</h3>
      {action.diff ? (
        <>
          <p className="mono selectable">{action.target}</p>
          <Diff text={action.diff} />
        </>
      ) : (
        <Output text={[action.target, action.details].filter(Boolean).join("\n")} />
      )}
      <p className="muted">
        {t("because", { rule: say(undefined, action.rule) })}{" "}
        {prefixes && (
          <>
            {t("alwaysHint")} <code>{prefixes.join(", ")}</code>
          </>
        )}
      </p>
      <TextField
        aria-label={t("refuseReason")}
        placeholder={t("refuseReason")}
        value={reason}
        onValue={setReason}
        onEnter={() => reason.trim() && answer("no", reason)}
      />
      <div className="dock-actions">
        <Button small variant="primary" onClick={() => answer("once")}>
          {t("allowOnce")}
        </Button>
        {prefixes && (
          <Button small onClick={() => answer("always")}>
            {t("allowAlways")}
          </Button>
        )}
        <Button small onClick={() => answer("no", reason)}>
          {t("refuse")}
        </Button>
      </div>
    </section>
  );
}

/** What the run waits on the person for. It stands by the input, where scrolling cannot hide it. */
export function Request() {
  const request = useConversation((state) => state.request);
  if (!request) return null;
  if (request.type === "approval_requested") return <Approval key={request.seq} request={request} />;
  return (
    <section className="dock request" aria-label={t("question")}>
      <p className="question selectable">{request.question}</p>
      {request.options && (
        <div className="dock-actions">
          {[...new Set(request.options)].map((option) => (
            <Button key={option} small onClick={() => answer("", option)}>
              {option}
            </Button>
          ))}
        </div>
      )}
    </section>
  );
}
