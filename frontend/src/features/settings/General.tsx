import { Commands } from "../../bridge/commands";
import { Models } from "../../bridge/models";
import { Security } from "../../bridge/security";
import {
  setAgentPreferences as setAgent,
  setWindowPreferences as setWindow,
  usePreferences,
} from "../../shell/preferences";
import { useTray } from "../../shell/tray";
import { CommitField, NumberField, Row, Section, Select, Switch, useLoad } from "../../ui";
import { nameSettings } from "../../ui/say";
import { AppearanceRows } from "./Appearance";
import { t } from "./messages";
import { useLive } from "./useLive";

const numbers = [
  "maxSteps",
  "maxMinutes",
  "maxCost",
  "maxRuns",
  "maxRounds",
  "compressRounds",
  "fontSize",
  "zoom",
] as const;
nameSettings(Object.fromEntries(numbers.map((name) => [name, () => t(name)])));

export default function General() {
  const { window, agent } = usePreferences();
  const tray = useTray((state) => state.available);
  const shells = (useLoad(Commands.Profiles).value ?? [])
    .filter((profile) => !profile.repl)
    .map((profile) => profile.name);
  const shellOptions = [...new Set(["", ...shells, window.terminalShell])].map((value) => ({
    value,
    label: value || t("systemDefault"),
  }));
  const languages = [
    { value: "", label: t("systemDefault") },
    { value: "en", label: "English" },
    { value: "zh-CN", label: "简体中文" },
  ];
  const saved = useLive(Models.List, "models:changed").value?.saved.map(({ name }) => name) ?? [];
  const delegateModels = [...new Set(["", ...saved, agent.delegateModel])].map((value) => ({
    value,
    label: value || t("sameModel"),
  }));
  const { value: safeguards } = useLive(Security.Get, "security:changed");
  const modes = [
    { value: "ask", label: t("approveAsk") },
    { value: "edits", label: t("approveEdits") },
    { value: "auto", label: t(safeguards?.sandbox && safeguards.settings.sandbox ? "approveAuto" : "approveAutoBare") },
    { value: "all", label: t("approveAll") },
  ];
  return (
    <>
      <Section title={t("window")}>
        <Row label={t("language")}>
          <Select value={window.language} options={languages} onValue={(language) => setWindow({ language })} />
        </Row>
        <AppearanceRows />
        <Row label={t("closeToTray")} hint={t(tray ? "closeToTrayHint" : "noTray")}>
          <Switch
            checked={window.closeToTray && tray}
            disabled={!tray}
            onValue={(closeToTray) => setWindow({ closeToTray })}
          />
        </Row>
      </Section>
      <Section title={t("agent")} hint={t("agentHint")}>
        <Row label={t("approve")} hint={t("approveHint")}>
          <Select value={agent.approve} options={modes} onValue={(approve) => setAgent({ approve })} />
        </Row>
        <Row label={t("maxSteps")} hint={t("maxStepsHint")}>
          <NumberField value={agent.maxSteps} onCommit={(maxSteps) => setAgent({ maxSteps })} />
        </Row>
        <Row label={t("maxMinutes")} hint={t("zeroIsNone")}>
          <NumberField value={agent.maxMinutes} onCommit={(maxMinutes) => setAgent({ maxMinutes })} />
        </Row>
        <Row label={t("maxCost")} hint={t("zeroIsNone")}>
          <NumberField decimal value={agent.maxCost} onCommit={(maxCost) => setAgent({ maxCost })} />
        </Row>
        <Row label={t("maxRuns")} hint={t("maxRunsHint")}>
          <NumberField value={agent.maxRuns} onCommit={(maxRuns) => setAgent({ maxRuns })} />
        </Row>
        <Row label={t("delegateModel")} hint={t("delegateModelHint")}>
          <Select
            value={agent.delegateModel}
            options={delegateModels}
            onValue={(delegateModel) => setAgent({ delegateModel })}
          />
        </Row>
        <Row label={t("maxRounds")} hint={t("maxRoundsHint")}>
          <NumberField value={agent.maxRounds} onCommit={(maxRounds) => setAgent({ maxRounds })} />
        </Row>
        <Row label={t("compressRounds")} hint={t("compressRoundsHint")}>
          <NumberField value={agent.compressRounds} onCommit={(compressRounds) => setAgent({ compressRounds })} />
        </Row>
        <Row label={t("agentShell")} hint={t("agentShellHint")}>
          <CommitField value={agent.shell} placeholder={t("automatic")} onCommit={(shell) => setAgent({ shell })} />
        </Row>
      </Section>
      <Section title={t("editorAndTerminal")}>
        <Row label={t("fontSize")}>
          <NumberField value={window.fontSize} onCommit={(fontSize) => setWindow({ fontSize })} />
        </Row>
        <Row label={t("wordWrap")}>
          <Switch checked={window.wordWrap} onValue={(wordWrap) => setWindow({ wordWrap })} />
        </Row>
        <Row label={t("minimap")}>
          <Switch checked={window.minimap} onValue={(minimap) => setWindow({ minimap })} />
        </Row>
        <Row label={t("terminalShell")} hint={t("terminalShellHint")}>
          <Select
            value={window.terminalShell}
            options={shellOptions}
            onValue={(terminalShell) => setWindow({ terminalShell })}
          />
        </Row>
      </Section>
    </>
  );
}
