import { X } from "lucide-react";
import { createQueue } from "../../../bridge/calls";
import { type Rules, Security, type SecuritySettings } from "../../../bridge/security";
import { usePreferences } from "../../../shell/preferences";
import { workbench } from "../../../shell/workbench";
import {
  Button,
  confirm,
  ErrorState,
  Loading,
  Notice,
  NumberField,
  Row,
  Section,
  Switch,
  say,
  TextField,
  toastError,
} from "../../../ui";
import { nameSettings } from "../../../ui/say";
import { useKept } from "../useKept";
import { useLive } from "../useLive";
import { AuditLog } from "./AuditLog";
import { Judge } from "./Judge";
import { t } from "./messages";
import "./security.css";

function Chips({
  values,
  label,
  onRemove,
}: {
  values: string[];
  label: "revoke" | "removeRule";
  onRemove: (value: string) => void;
}) {
  return values.map((value) => (
    <span key={value} className="rule">
      <code>{value}</code>
      <button type="button" aria-label={t(label, { name: value })} onClick={() => onRemove(value)}>
        <X size={12} />
      </button>
    </span>
  ));
}

const examples: Record<keyof Rules, string> = {
  allowCommands: "npm test",
  askCommands: "git push",
  denyCommands: "terraform destroy",
  allowFiles: "~/notes/**",
  denyFiles: "*.sqlite",
};

interface RuleListProps {
  name: keyof Rules;
  values: string[];
  /** Reports whether the change was taken. */
  onChange: (change: (values: string[]) => string[]) => Promise<boolean>;
}

function RuleList({ name, values, onChange }: RuleListProps) {
  const [text, setText] = useKept(`rule ${name}`);
  const add = async () => text.trim() && (await onChange((old) => [...new Set([...old, text.trim()])])) && setText("");
  return (
    <div className="rules">
      <Row label={t(name)}>
        <TextField
          mono
          placeholder={t("addRule", { example: examples[name] })}
          value={text}
          onValue={setText}
          onEnter={add}
          // Going to another window is not leaving the field: the rule may be half typed.
          onBlur={({ target }) => document.activeElement !== target && add()}
        />
      </Row>
      <div className="rule-list">
        <Chips
          values={values}
          label="removeRule"
          onRemove={(gone) => onChange((old) => old.filter((rule) => rule !== gone))}
        />
      </div>
    </div>
  );
}

nameSettings({ auditDays: () => t("retention") });

const inTurn = createQueue();

export default function SecurityPage() {
  const { value, error, reload } = useLive(Security.Get, "security:changed");
  const damage = usePreferences((preferences) => preferences.damage.text);
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!value) return <Loading />;
  // The panel itself tells of a damaged config.json, on every page.
  const problem = value.problem?.text === damage ? undefined : value.problem;
  const { settings, workspace, sandbox } = value;

  const save = (call: () => Promise<void>) =>
    inTurn(call).then(
      () => reload().then(() => true),
      (failure) => {
        toastError(failure);
        return false;
      },
    );
  const set = (change: (current: SecuritySettings) => Partial<SecuritySettings>) =>
    save(async () => {
      const current = (await Security.Get()).settings;
      await Security.Set({ ...current, ...change(current) });
    });
  const rules = (name: keyof Rules) => (
    <RuleList
      name={name}
      values={settings.rules[name] ?? []}
      onChange={(change) => set((now) => ({ rules: { ...now.rules, [name]: change(now.rules[name] ?? []) } }))}
    />
  );
  const keepFor = async (auditDays: number) => {
    const shortens = auditDays > 0 && (settings.auditDays === 0 || auditDays < settings.auditDays);
    const question = { title: t("prune"), message: t("pruneHint", { n: auditDays }), action: t("pruneAction") };
    if (!shortens || (await confirm({ ...question, danger: true }))) await set(() => ({ auditDays }));
  };
  const accept = (
    <Button small onClick={() => save(Security.Accept)}>
      {t("accept")}
    </Button>
  );
  return (
    <>
      {(problem || value.notices.length > 0) && (
        <div className="security-notices">
          {problem && <Notice tone="danger">{say(problem)}</Notice>}
          {value.notices.map((notice) => (
            <Notice key={notice.text} tone="warning" actions={notice.code === "rules.held" && accept}>
              {say(notice)}
            </Notice>
          ))}
        </div>
      )}
      <Section title={t("sandbox")}>
        {sandbox ? (
          <>
            <Row label={t("sandboxOn")} hint={t("sandboxHint", { name: sandbox })}>
              <Switch checked={settings.sandbox} onValue={(on) => set(() => ({ sandbox: on }))} />
            </Row>
            <Row label={t("network")} hint={t("networkHint")}>
              <Switch
                checked={settings.network}
                disabled={!settings.sandbox}
                onValue={(on) => set(() => ({ network: on }))}
              />
            </Row>
          </>
        ) : (
          <Notice tone="warning">{t("noSandbox")}</Notice>
        )}
      </Section>
      {workbench.root && (
        <Section title={t("folder")}>
          <Row label={t("trusted")} hint={t("trustedHint")}>
            <Switch checked={Boolean(workspace.trusted)} onValue={(on) => save(() => Security.SetTrusted(on))} />
          </Row>
          <div className="rules">
            <Row label={t("approvals")} hint={t("approvalsHint")}>
              {!workspace.approved && <span className="muted">{t("noApprovals")}</span>}
            </Row>
            <div className="rule-list">
              <Chips
                values={workspace.approved ?? []}
                label="revoke"
                onRemove={(prefix) => save(() => Security.Revoke(prefix))}
              />
            </div>
          </div>
        </Section>
      )}
      <Section title={t("commands")} hint={t("commandsHint")}>
        {rules("allowCommands")}
        {rules("askCommands")}
        {rules("denyCommands")}
      </Section>
      {workbench.root && <Judge safeguards={value} />}
      <Section title={t("files")} hint={t("filesHint")}>
        {rules("allowFiles")}
        {rules("denyFiles")}
      </Section>
      <Section title={t("keys")} hint={t("keysHint")}>
        <Row label={t("masterKey")}>
          <span>{t(value.keys === "keyring" ? "keyring" : "keyFile")}</span>
        </Row>
      </Section>
      <AuditLog safeguards={value}>
        <Row label={t("retention")} hint={t("retentionHint")}>
          <NumberField value={settings.auditDays} onCommit={keepFor} />
        </Row>
      </AuditLog>
    </>
  );
}
