import {
  Bot,
  Cpu,
  Gauge,
  Hand,
  ListTodo,
  type LucideIcon,
  MessageCircleQuestion,
  Plus,
  ScanEye,
  ShieldCheck,
  X,
} from "lucide-react";
import { type ComponentProps, useState } from "react";
import { request } from "../../shell/intents";
import { Button, IconButton, Menu, type MenuItem, NumberField, Popover, Row, Switch, TextField } from "../../ui";
import { t } from "./messages";
import { chooseModel, useModels } from "./models";
import { reloadSetup, setChecks, useChosen, useSetup, useTerms } from "./terms";

function Pill({ icon: Icon, name, children, ...rest }: { icon: LucideIcon; name: string } & ComponentProps<"button">) {
  return (
    <button type="button" className="pill" title={name} {...rest}>
      <Icon size={13} />
      <span className="visually-hidden">{name}: </span>
      <span className="truncate">{children}</span>
    </button>
  );
}

export function modelMenu(): MenuItem[] {
  const { names, current } = useModels.getState();
  return [
    ...names.map((name) => ({ label: name, checked: name === current, run: () => chooseModel(name) })),
    names.length > 0 && "separator",
    { label: t("manageModels"), run: () => request("openSettings", { page: "models" }) },
  ];
}

export function ModelControl() {
  const current = useModels((state) => state.current);
  return (
    <Menu side="top" items={modelMenu}>
      <Pill icon={Cpu} name={t("model")}>
        {current || t("noModel")}
      </Pill>
    </Menu>
  );
}

export function ReviewerControl({ fixed }: { fixed: boolean }) {
  const { reviewer = "", mode } = useTerms();
  const names = useModels((state) => state.names);
  if (mode === "ask" || names.length === 0) return null;
  const items = ["", ...names].map((name) => ({
    label: name ? `${t("reviewer")}: ${name}` : t("noReviewer"),
    checked: name === reviewer,
    run: () => useChosen.setState({ reviewer: name }),
  }));
  return (
    <Menu side="top" items={items}>
      {reviewer ? (
        <Pill icon={ScanEye} name={t("reviewer")} disabled={fixed} data-tone="success">
          {reviewer}
        </Pill>
      ) : (
        <IconButton icon={ScanEye} label={t("reviewerNone")} disabled={fixed} />
      )}
    </Menu>
  );
}

const allowances = ["allowTestEdits", "allowOldFailures", "noBaseline"] as const;

function ChecksForm() {
  const { checks = [], detected = [] } = useSetup();
  const terms = useTerms();
  const [text, setText] = useState("");
  const add = async () => text.trim() && (await setChecks([...checks, text])) && setText("");
  return (
    <div className="chat-form">
      <p className="muted">{t("checksHint")}</p>
      {checks.map((check) => (
        <div key={check} className="check-row">
          <code className="spacer">{check}</code>
          <IconButton
            icon={X}
            label={t("remove", { name: check })}
            onClick={() => setChecks(checks.filter((other) => other !== check))}
          />
        </div>
      ))}
      <div className="hstack">
        <TextField
          mono
          autoFocus
          aria-label={t("addCheck")}
          placeholder={t("addCheckPlaceholder")}
          value={text}
          onValue={setText}
          onEnter={add}
        />
        <Button disabled={!text.trim()} onClick={add}>
          {t("add")}
        </Button>
      </div>
      {detected
        .filter((check) => !checks.includes(check))
        .map((check) => (
          <Button key={check} small variant="ghost" icon={Plus} onClick={() => setChecks([...checks, check])}>
            <code className="truncate">{check}</code>
          </Button>
        ))}
      {allowances.map((name) => (
        <Row key={name} label={t(name)}>
          <Switch checked={terms[name]} onValue={(on) => useChosen.setState({ [name]: on })} />
        </Row>
      ))}
    </div>
  );
}

const budgets = ["maxSteps", "maxMinutes", "maxCost"] as const;

function BudgetForm() {
  const terms = useTerms();
  return (
    <div className="chat-form">
      <p className="muted">{t("budgetHint")}</p>
      {budgets.map((name) => (
        <Row key={name} label={t(name)}>
          <NumberField
            decimal={name !== "maxSteps"}
            least={name === "maxSteps" ? 1 : 0}
            value={terms[name]}
            onCommit={(value) => useChosen.setState({ [name]: value })}
          />
        </Row>
      ))}
      <Button small onClick={() => useChosen.setState(Object.fromEntries(budgets.map((name) => [name, undefined])))}>
        {t("resetBudget")}
      </Button>
    </div>
  );
}

const modeIcons = { agent: Bot, plan: ListTodo, ask: MessageCircleQuestion };

const approvals = ["ask", "edits", "auto", "all"] as const;

/** The terms of the next run. They are fixed while one is going. */
export function Controls({ fixed }: { fixed: boolean }) {
  const { mode, approve } = useTerms();
  const checks = useSetup((setup) => setup.checks?.length ?? 0);
  const modes = (["agent", "plan", "ask"] as const).map((other) => ({
    label: t(`${other}ModeLong`),
    checked: other === mode,
    run: () => useChosen.setState({ mode: other }),
  }));
  const sandboxed = useSetup((setup) => setup.sandboxOn);
  const levels = approvals.map((level) => ({
    label: level === "auto" && !sandboxed ? t("approve_autoBare") : t(`approve_${level}Long`),
    checked: level === approve,
    run: () => useChosen.setState({ approve: level }),
  }));
  return (
    <div className="controls">
      <Menu side="top" items={modes}>
        <Pill icon={modeIcons[mode]} name={t("mode")} disabled={fixed}>
          {t(`${mode}Mode`)}
        </Pill>
      </Menu>
      <Menu side="top" items={levels}>
        <Pill
          icon={Hand}
          name={t("approvalMode")}
          disabled={fixed}
          data-tone={approve === "all" ? "warning" : undefined}
        >
          {t(`approve_${approvals.find((level) => level === approve) ?? "ask"}`)}
        </Pill>
      </Menu>
      <Popover
        side="top"
        label={t("checks")}
        onOpenChange={(open) => open && reloadSetup()}
        trigger={
          <Pill icon={ShieldCheck} name={t("checks")} disabled={fixed} data-tone={checks > 0 ? "success" : undefined}>
            {checks > 0 ? t("checkCount", { n: checks }) : t("noChecks")}
          </Pill>
        }
      >
        <ChecksForm />
      </Popover>
      <span className="spacer" />
      <Popover
        side="top"
        align="end"
        label={t("budget")}
        trigger={<IconButton icon={Gauge} label={t("budget")} disabled={fixed} />}
      >
        <BudgetForm />
      </Popover>
    </div>
  );
}
