import { Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { onEvent } from "../../../bridge/events";
import { Runs, type Summary } from "../../../bridge/runs";
import { type Skill, Skills, type Trial } from "../../../bridge/skills";
import { ServerRequest } from "../../../run/ServerRequest";
import { workbench } from "../../../shell/workbench";
import { Button, Labelled, Notice, Select, say, TextArea, TextField, toastError } from "../../../ui";
import { Printed } from "../Detail";
import { useAction } from "../useAction";
import { t } from "./messages";

/** Reads one NAME=value a line, for a skill that declares no inputs. */
function readPairs(text: string): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  if (lines.some((line) => line.indexOf("=") < 1)) throw new Error(t("freeInputsHint"));
  return Object.fromEntries(
    lines.map((line) => [line.slice(0, line.indexOf("=")).trim(), line.slice(line.indexOf("=") + 1)]),
  );
}

export function TrialForm({ skill }: { skill: Skill }) {
  const [values, setValues] = useState<Record<string, string>>({});
  const [pairs, setPairs] = useState("");
  const [going, setGoing] = useState<Summary>();
  const [trial, setTrial] = useState<Trial>();
  const { busy, error, run } = useAction();
  const running = useRef("");
  useEffect(
    () =>
      onEvent<Summary>("skills:trial", (now) => {
        running.current = now.status === "running" ? now.run : "";
        setGoing((known) => (known?.run === now.run && known.seq > now.seq ? known : now));
      }),
    [],
  );
  // Once the form is gone, nobody could answer the run's questions.
  useEffect(() => () => void (running.current && Runs.Cancel(running.current).catch(() => {})), []);
  if (!workbench.root) return <Notice>{t("needsFolder")}</Notice>;

  const start = () =>
    run("trial", async () => {
      const inputs = { ...readPairs(pairs), ...values };
      setTrial(undefined);
      setTrial(await Skills.Try(skill.name ?? "", inputs));
    });
  const approval = going?.request?.approval?.action;
  const answer = (choice: "once" | "no") =>
    going?.request && Runs.Answer(going.run, going.request.seq, { choice, text: "" }).catch(toastError);
  return (
    <>
      <p className="card-note">{skill.mode === "instructions" ? t("trialInstructions") : t("trialHint")}</p>
      {skill.inputs?.map(({ name, type, required, description, default: fallback }) => {
        const field = {
          value: values[name] ?? "",
          onValue: (value: string) => setValues({ ...values, [name]: value }),
        };
        const hint = [type, required ? t("required") : "", description].filter(Boolean).join(" · ");
        return (
          <Labelled key={name} label={name} hint={hint}>
            {type === "boolean" ? (
              <Select {...field} options={["", "true", "false"].map((value) => ({ value, label: value }))} />
            ) : (
              <TextField {...field} placeholder={fallback} />
            )}
          </Labelled>
        );
      }) ?? (
        <Labelled label={t("inputs")} hint={t("freeInputsHint")}>
          <TextArea mono rows={2} value={pairs} onValue={setPairs} />
        </Labelled>
      )}
      <div className="hstack">
        <Button variant="primary" icon={Play} busy={!!busy} onClick={start}>
          {t("run")}
        </Button>
        {busy && <Button onClick={() => Runs.Cancel(running.current).catch(toastError)}>{t("stop")}</Button>}
      </div>
      {going?.request?.form && <ServerRequest run={going} form={going.request.form} />}
      {approval && (
        <>
          <Notice tone="warning">{t("asks", { rule: say(approval.why, approval.rule) })}</Notice>
          <Printed label={t("waiting")}>
            {`${approval.target}\n${approval.diff ?? approval.details ?? ""}`.trim()}
          </Printed>
          <div className="hstack">
            <Button onClick={() => answer("once")}>{t("allow")}</Button>
            <Button onClick={() => answer("no")}>{t("deny")}</Button>
          </div>
        </>
      )}
      {error && <Notice tone="danger">{error}</Notice>}
      {trial && (
        <>
          <Notice tone={trial.ok ? "success" : "danger"}>
            <div>{trial.ok ? t("succeeded") : t("failed")}</div>
            <div className="card-note skill-steps">{trial.steps.slice(0, 20).join("\n")}</div>
          </Notice>
          <Printed label={t("result")}>{say(trial.output)}</Printed>
        </>
      )}
    </>
  );
}
