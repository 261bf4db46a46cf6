import { useState } from "react";
import type { Approval as Asked, Summary } from "../../bridge/runs";
import { answer, useJustAnswered } from "../../run/answering";
import { ServerRequest } from "../../run/ServerRequest";
import { lastRun, useConversation } from "../../run/store";
import { Button, say, TextField } from "../../ui";
import { t } from "./messages";
import { Diff, Output } from "./Output";

function Approval({ run, asked: { tool, action, prefixes, edit } }: { run: Summary; asked: Asked }) {
  const [reason, setReason] = useState("");
  const waits = useJustAnswered();
  const writes = tool === "file_write" || tool === "file_edit";
  const file = writes ? "approveFile" : "approveRead";
  const titles = { file, command: "approveCommand", web: "approveWeb" } as const;
  const title = titles[action.kind as keyof typeof titles] ?? "approveCall";
  const web = action.kind === "web";
  return (
    <section className="dock request" aria-label={t("approval")} data-request={run.request?.seq}>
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
        {t("because", { rule: say(action.why, action.rule) })} {prefixes && web && t("alwaysHostHint")}
        {prefixes && !web && (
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
        onEnter={() => reason.trim() && answer(run, "no", reason)}
      />
      <div className="dock-actions">
        <Button small variant="primary" disabled={waits} onClick={() => answer(run, "once")}>
          {t("allowOnce")}
        </Button>
        {edit && (
          <Button small disabled={waits} onClick={() => answer(run, "edits")}>
            {t("allowEdits")}
          </Button>
        )}
        {prefixes && (
          <Button small disabled={waits} onClick={() => answer(run, "always")}>
            {t("allowAlways")}
          </Button>
        )}
        <Button small disabled={waits} onClick={() => answer(run, "no", reason)}>
          {t("refuse")}
        </Button>
      </div>
    </section>
  );
}

/** What the conversation's run waits on the person for. It stands by the input, where scrolling cannot hide it. */
export function Request() {
  const run = useConversation(lastRun);
  return run && <RequestOf run={run} />;
}

export function RequestOf({ run }: { run: Summary }) {
  const waits = useJustAnswered();
  const { seq, approval, question, form } = run.request ?? {};
  if (approval) return <Approval key={seq} run={run} asked={approval} />;
  if (form) return <ServerRequest key={seq} run={run} form={form} />;
  if (!question) return null;
  return (
    <section key={seq} className="dock request" aria-label={t("question")}>
      <p className="question selectable">{question.question}</p>
      {question.options && (
        <div className="dock-actions">
          {[...new Set(question.options)].map((option) => (
            <Button key={option} small disabled={waits} onClick={() => answer(run, "", option)}>
              {option}
            </Button>
          ))}
        </div>
      )}
    </section>
  );
}
