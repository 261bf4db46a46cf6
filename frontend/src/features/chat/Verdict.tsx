import { Check, Info, X } from "lucide-react";
import type { CheckResult, Summary } from "../../bridge/runs";
import { Fate } from "../../run/LandActions";
import { lookOf } from "../../run/look";
import type { VerdictItem } from "../../run/state";
import { isGoing, useConversation, useSummary } from "../../run/store";
import { request } from "../../shell/intents";
import { Badge, FileIcon, say } from "../../ui";
import { Evidence, Score } from "./Evidence";
import { Findings } from "./Findings";
import { Fold } from "./Fold";
import { t } from "./messages";
import { Output } from "./Output";
import { VerdictActions } from "./VerdictActions";
import "./verdict.css";

const shownFiles = 6;

type Proof = "fixed" | "unbroken" | "unchanged";

const isTakenBack = ({ standing }: Summary) => standing === "undone" || standing === "partlyUndone";

/** The card's one sentence. Where the card shows a verdict's details, it stands in for the engine's whole reason. */
function explain(summary: Summary): string {
  const { status, standing, why, reason, awaits, changed, proof, tests, caveats } = summary;
  if (standing === "undone" || standing === "partlyUndone") return t(`why_${standing}`);
  if (summary.role === "landing") return say(why, reason);
  if (status === "verified") return t(proof ? `why_${proof as Proof}` : "why_verified");
  if (status === "interrupted" && why?.code === "end.died") return t("why_interrupted");
  if (status === "done") return changed > 0 ? t("why_notVerified") : "";
  if (status === "paused" || status === "cancelled") return "";
  if (awaits === "failures") return t("why_failures");
  if (awaits === "tests" && tests?.missing) return t("why_missing");
  if (awaits === "tests" && tests?.bent) return t("why_tests");
  if (status === "failed" && tests) return t("why_failed");
  return caveats?.reduce((text, caveat) => text.replace(say(caveat), ""), say(why, reason)) ?? say(why, reason);
}

function CheckRow({ id, check: { seq, command, pass, ok, exit } }: { id: string; check: CheckResult }) {
  const card = useConversation(({ items }) => items.findLast((item) => item.kind === "step" && item.seq === seq));
  // On the starting code, a failure is what proves the change.
  const tone = pass === "proof" ? "neutral" : ok ? "success" : "danger";
  const label = (
    <>
      <span className="step-mark" data-tone={tone}>
        {ok ? <Check size={13} /> : <X size={13} />}
      </span>
      <span className="truncate mono spacer">{command}</span>
      {pass && <Badge>{t(pass === "proof" ? "onOldCode" : "withOldTests")}</Badge>}
      {!pass && exit !== undefined && <span className="verdict-exit">{t("exitStatus", { n: exit })}</span>}
    </>
  );
  return (
    <Fold id={id} label={label}>
      <Output text={card?.kind === "step" ? (card.output ?? "") : ""} />
    </Fold>
  );
}

function Files({ summary: { run, files = [], changed } }: { summary: Summary }) {
  const shown = files.slice(0, shownFiles);
  const more = shown.reduce((rest, { count = 1 }) => rest - count, changed);
  if (shown.length === 0) return null;
  return (
    <div className="verdict-part">
      {shown.map(({ path, verb, test, count }) => (
        <button key={path} type="button" className="verdict-file" onClick={() => request("openChanges", { run, path })}>
          <FileIcon path={path} folder={Boolean(count)} />
          <span className="truncate mono spacer" data-verb={verb}>
            {path}
          </span>
          {count && <span className="verdict-exit">{t("fileCount", { n: count })}</span>}
          {test && <Badge>{t("test")}</Badge>}
        </button>
      ))}
      {more > 0 && <p className="muted">{t("moreFiles", { n: more })}</p>}
    </div>
  );
}

/** How a run ended, with its evidence. */
export function Verdict({ item }: { item: VerdictItem }) {
  const summary = useSummary(item.run);
  if (item.superseded || !summary || isGoing(summary)) return <p className="note divider-note">{say(item.label)}</p>;
  const { run, proof, tests, awaits, checks = [], caveats = [] } = summary;
  const { label, tone, icon: Icon } = lookOf(summary);
  const why = explain(summary);
  const stands = !isTakenBack(summary);
  return (
    <section className="verdict" data-tone={tone} aria-label={t("outcome")}>
      <header>
        <h3>
          <Icon size={16} />
          {label}
        </h3>
        {proof && stands && (
          <Badge tone={proof === "fixed" ? "success" : "neutral"}>{t(`proof_${proof as Proof}`)}</Badge>
        )}
      </header>
      {why && <p className="selectable">{why}</p>}
      {stands && <Findings summary={summary} />}
      {tests && stands && <Score tests={tests} />}
      {(tests || awaits === "tests") && stands && <Evidence summary={summary} />}
      {caveats.length > 0 && stands && (
        <ul className="caveats selectable">
          {caveats.map((caveat) => (
            <li key={caveat.text}>
              <Info size={12} />
              {say(caveat)}
            </li>
          ))}
        </ul>
      )}
      {checks.length > 0 && stands && (
        <div className="verdict-part">
          {checks.map((check) => (
            <CheckRow key={check.seq} id={`${run} ${check.seq} evidence`} check={check} />
          ))}
        </div>
      )}
      <Files summary={summary} />
      <Fate run={summary} />
      <VerdictActions summary={summary} />
    </section>
  );
}
