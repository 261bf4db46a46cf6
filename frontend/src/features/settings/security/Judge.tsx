import { useCallback, useState } from "react";
import { type Safeguards, Security } from "../../../bridge/security";
import { errorText, Section, Select, say, TextField, useLoad } from "../../../ui";
import { Decision } from "./Decision";
import { t } from "./messages";

const modes = ["ask", "edits", "auto", "all"] as const;

/** Shows how a command would be judged, again whenever the safeguards change. */
export function Judge({ safeguards }: { safeguards: Safeguards }) {
  const [command, setCommand] = useState("");
  const [mode, setMode] = useState<(typeof modes)[number]>("ask");
  const { value, error } = useLoad(
    useCallback(async () => (command.trim() ? Security.Judge(mode, command) : undefined), [command, mode, safeguards]),
  );
  return (
    <Section title={t("judge")} hint={t("judgeHint")}>
      <div className="security-filters">
        <TextField
          mono
          aria-label={t("command")}
          placeholder="git status && rm -rf build"
          value={command}
          onValue={setCommand}
        />
        <Select
          aria-label={t("mode")}
          value={mode}
          options={modes.map((name) => ({ value: name, label: t(`mode_${name}`) }))}
          onValue={setMode}
        />
      </div>
      <p className="judgement selectable" role="status">
        {value && <Decision decision={value.decision} />}
        {error ? errorText(error) : say(value?.why)}
      </p>
    </Section>
  );
}
