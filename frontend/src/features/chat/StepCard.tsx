import {
  Bot,
  Check,
  CircleDashed,
  CircleHelp,
  FilePen,
  FilePlus,
  FileText,
  Flag,
  FolderTree,
  Globe,
  History,
  Hourglass,
  ListTodo,
  ListTree,
  type LucideIcon,
  Plug,
  ScanEye,
  Search,
  ShieldCheck,
  ShieldOff,
  Sparkles,
  SquareTerminal,
  X,
} from "lucide-react";
import { useChild } from "../../run/child";
import type { StepItem } from "../../run/state";
import { isGoing, pathInCheckout, useBusy, useDriven, useLive } from "../../run/store";
import { request } from "../../shell/intents";
import { Button, Markdown, Spinner, say } from "../../ui";
import { FileLinks } from "../../ui/Paths";
import { runOutside } from "./actions";
import { imageSource } from "./draft";
import { useFold } from "./Fold";
import { t } from "./messages";
import { Diff, Output } from "./Output";

const icons = {
  file_read: FileText,
  file_write: FilePlus,
  file_edit: FilePen,
  file_list: FolderTree,
  file_search: Search,
  code_outline: ListTree,
  code_navigate: ListTree,
  command_execute: SquareTerminal,
  job_control: SquareTerminal,
  plan_update: ListTodo,
  ask_user: CircleHelp,
  give_up: Flag,
  skill_execute: Sparkles,
  web_fetch: Globe,
  delegate: Bot,
  review: ScanEye,
  review_report: Flag,
  check: ShieldCheck,
} satisfies Record<string, LucideIcon>;

const classes = [
  "syntax_error",
  "import_error",
  "permission_error",
  "network_error",
  "file_error",
  "type_error",
  "timeout",
] as const;

const isKnown = (tool: string): tool is keyof typeof icons => Object.hasOwn(icons, tool);

const marks = { ok: Check, failed: X, waiting: Hourglass, unfinished: CircleDashed, running: undefined };

function Mark({ state }: { state: keyof typeof marks }) {
  const Icon = marks[state];
  return (
    <span className="step-mark" role="img" aria-label={t(`step_${state}`)}>
      {Icon ? <Icon size={13} /> : <Spinner size={13} />}
    </span>
  );
}

function LiveOutput({ call }: { call: string }) {
  const text = useLive(({ live }) => live?.call === call && live.output);
  if (!text) return null;
  return (
    <FileLinks value={undefined}>
      <Output text={text.trimEnd().split("\n").slice(-8).join("\n")} />
    </FileLinks>
  );
}

/** What a sub-agent or a reviewer was asked, and what it did. */
function ChildSteps({ item, id }: { item: StepItem; id: string }) {
  const { items, runs } = useChild(id, item.state === "running");
  const [summary] = runs;
  const tokens = summary ? summary.usage.input + summary.usage.output : 0;
  const fellShort = summary && !isGoing(summary) && summary.status !== "done";
  return (
    <div className="child-steps">
      {item.action && <p className="child-task selectable">{item.action.target}</p>}
      {items.map((own) => {
        if (own.kind === "step") return own.tool !== "review_report" && <StepCard key={own.key} item={own} />;
        if (own.kind === "reply") return own.text.trim() && <Markdown key={own.key} text={own.text} />;
        if (own.kind !== "note" || own.note.kind === "plain") return null;
        return (
          <p key={own.key} className="muted">
            {say(own.note.says, own.note.text)}
          </p>
        );
      })}
      {item.output && (item.tool === "review" || !summary) && <p className="child-task selectable">{item.output}</p>}
      {fellShort && item.tool !== "review" && <p className="muted selectable">{say(summary.why, summary.reason)}</p>}
      {summary?.model && (
        <p className="muted">
          {t("childSpent", { model: summary.model, tokens: tokens.toLocaleString() })}
          {summary.cost ? ` · $${summary.cost.toFixed(4)}` : ""}
        </p>
      )}
    </div>
  );
}

function Details({ item }: { item: StepItem }) {
  const { action, output = "", images = [] } = item;
  const busy = useBusy();
  const blocked = item.hindered && item.tool === "command_execute";
  const command = action?.kind === "command" ? `$ ${action.target}` : action?.details;
  const diffSaysAll = action?.diff && item.state === "ok" && !output.includes("\n");
  const text = [command, !diffSaysAll && output].filter(Boolean).join("\n");
  const askOutside = () => runOutside(action?.target ?? "");
  return (
    <div className="step-details">
      {action?.diff && <Diff text={action.diff} />}
      {text && <Output text={text} />}
      {images.map((image) => (
        <img key={image.data.length} src={imageSource(image)} alt={action?.target} />
      ))}
      {blocked && (
        <Button small variant="ghost" icon={ShieldOff} disabled={busy} onClick={askOutside}>
          {t("outside")}
        </Button>
      )}
      {item.changed && (
        <Button
          small
          variant="ghost"
          icon={History}
          disabled={busy}
          onClick={() => request("restoreRun", { run: item.run, step: item.step })}
        >
          {t("goBack")}
        </Button>
      )}
    </div>
  );
}

/** On the starting code a failure is no fault of the run, and may be its proof. */
const onStartingCode = ({ pass }: StepItem) => Boolean(pass) && pass !== "originals";

function labelOf({ tool, pass, action }: StepItem): string {
  if (pass === "early" || pass === "start") return t("checkStart");
  if (pass) return t(pass === "proof" ? "checkProof" : "checkOriginals");
  if (isKnown(tool)) return t(tool);
  return action?.kind === "mcp" ? "MCP" : tool;
}

/** One call or check on a line, which opens to its diff or output. */
export function StepCard({ item }: { item: StepItem }) {
  const [open, toggle] = useFold(`${item.run} ${item.key}`);
  const { tool, action } = item;
  const child = useDriven(({ runs }) => (item.child ? runs.find(({ run }) => run === item.child) : undefined));
  // Results are recorded in the order of the calls, so a sub-agent may be done before its call is.
  const state = item.state === "running" && tool === "delegate" && child?.status === "done" ? "ok" : item.state;
  const Icon = isKnown(tool) ? icons[tool] : Plug;
  const label = labelOf(item);
  const symbol = tool === "code_navigate" && action?.details?.replace(/^\w+ ?/, "");
  const target = symbol || (tool === "file_search" && action?.details) || action?.target || item.named || "";
  const isFile = target !== "" && ["file_read", "file_write", "file_edit"].includes(tool);
  const errorClass = item.hindered ? "hindered" : classes.find((name) => name === item.errorClass);
  const fault = action?.decision === "deny" || action?.decision === "refused" ? "denied" : errorClass;
  return (
    <div
      className="step"
      data-state={state}
      data-before={onStartingCode(item) || undefined}
      data-nested={item.nested || undefined}
      data-open={open || undefined}
    >
      <div className="step-line">
        <button
          type="button"
          className="step-toggle"
          aria-expanded={open}
          aria-label={`${label} ${target}`}
          title={t("stepNumber", { n: item.step })}
          onClick={toggle}
        />
        <Icon size={14} />
        <span className="step-label">{label}</span>
        {isFile ? (
          <button
            type="button"
            className="step-file truncate mono"
            aria-label={t("openFile", { path: target })}
            onClick={() => request("openFile", { path: pathInCheckout(target) })}
          >
            {target}
          </button>
        ) : (
          <span className={tool === "delegate" ? "truncate" : "truncate mono"}>{target}</span>
        )}
        <span className="spacer" />
        {state === "running" && child && <span className="step-count">{t("childSteps", { n: child.steps })}</span>}
        {fault && <span className="step-fault">{t(fault)}</span>}
        {item.counts && item.counts.failed > 0 && (
          <span className="step-fault">{t("failedCount", { n: item.counts.failed })}</span>
        )}
        <Mark state={state as keyof typeof marks} />
      </div>
      {open && (item.child ? <ChildSteps item={item} id={item.child} /> : <Details item={item} />)}
      {state === "running" && action?.kind === "command" && <LiveOutput call={item.call} />}
    </div>
  );
}
