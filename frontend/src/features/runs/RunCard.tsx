import { Check, CircleStop, FileDiff, Play, Repeat, Trophy } from "lucide-react";
import { useState } from "react";
import { Board, type Card, Runs, type Summary } from "../../bridge/runs";
import { Fate, LandActions, WorktreeMenu } from "../../run/LandActions";
import { lookOf } from "../../run/look";
import { changerOf, isGoing, useConversation } from "../../run/store";
import { request } from "../../shell/intents";
import { Badge, Button, confirm, formatAge, formatDollars, IconButton, say, TextField, toastError } from "../../ui";
import { type ChatParts, useBoard } from "./board";
import { t } from "./messages";

interface CardProps {
  card: Card;
  chat: ChatParts;
}

const show = ({ conversation }: Summary) => request("openConversation", { id: conversation });

function Facts({ card: { run }, attempt }: { card: Card; attempt?: boolean }) {
  const now = useBoard((board) => board.at);
  const { label, tone, icon: Icon } = lookOf(run);
  const { proof, lines, cost, tests, steps } = run;
  return (
    <div className="facts">
      <span data-tone={tone}>
        <Icon size={13} />
        {label}
      </span>
      {(proof === "fixed" || proof === "unbroken" || proof === "unchanged") && (
        <Badge tone={proof === "fixed" ? "success" : "neutral"}>{t(`proof_${proof}`)}</Badge>
      )}
      {lines && !isGoing(run) && (
        <span title={t("lines", { ...lines })}>
          <ins>+{lines.added}</ins>
          <del>−{lines.removed}</del>
        </span>
      )}
      {attempt && tests && <span>{t("tests", { n: tests.passed })}</span>}
      {(attempt || isGoing(run)) && <span>{t("steps", { n: steps })}</span>}
      {cost !== undefined && steps > 0 && <span>{formatDollars(cost)}</span>}
      {!attempt && <span>{formatAge(run.ended ?? run.started, now)}</span>}
      {!run.checkout && <span>{t("inWorkspace")}</span>}
      {run.loop && (
        <span>
          <Repeat size={12} />
          {t("byLoop")}
        </span>
      )}
    </div>
  );
}

/** It goes on with its own terms, whatever is chosen beside the input now. */
const resume = ({ run }: Summary) => Board.Resume(run).catch(toastError);

function Actions({ card: { run, worktree, landing, elsewhere, group }, compact }: { card: Card; compact?: boolean }) {
  const stoppable = [landing, !elsewhere && run].find((one) => one && isGoing(one));
  // A plan, changed tests or old failures are for the person to read first.
  const needsReading = Boolean(run.awaits) && run.awaits !== "approval" && run.awaits !== "answer";
  const showDiff = () => {
    show(run);
    request("openChanges", { run: changerOf(run) });
  };
  return (
    <div className="hstack run-actions">
      {run.resumable && (group === "needsYou" || (worktree && run.status === "paused")) && (
        <Button small icon={Play} onClick={() => (needsReading ? show(run) : resume(run))}>
          {t(needsReading ? "open" : "resume")}
        </Button>
      )}
      {run.changed > 0 && <IconButton icon={FileDiff} label={t("diff")} onClick={showDiff} />}
      {stoppable && (
        <IconButton icon={CircleStop} label={t("stop")} onClick={() => Runs.Cancel(stoppable.run).catch(toastError)} />
      )}
      {worktree &&
        (isGoing(run) ? (
          <WorktreeMenu run={run} />
        ) : (
          <LandActions run={run} compact={compact} underWay={Boolean(landing)} />
        ))}
    </div>
  );
}

function Answer({ run: { run, request } }: { run: Summary }) {
  const [text, setText] = useState("");
  const send = () => request && Runs.Answer(run, request.seq, { choice: "", text }).catch(toastError);
  return <TextField aria-label={t("answer")} placeholder={t("answer")} value={text} onValue={setText} onEnter={send} />;
}

/** What the run needs of the person, with the means to give it. */
function Need({ card: { run, group, elsewhere }, chat: { RequestOf } }: CardProps) {
  if (run.request && elsewhere) return <p className="fate">{t("elsewhere")}</p>;
  if (run.request) {
    return (
      <div className="run-request">
        <RequestOf run={run} />
        {run.request.question && <Answer key={run.request.seq} run={run} />}
      </div>
    );
  }
  const explained = run.fate?.fate !== "refused" && (group === "needsYou" || run.status === "failed");
  if (explained) return <p className="fate selectable run-reason">{say(run.why, run.reason)}</p>;
  return group !== "working" && <Fate run={run} brief />;
}

function Title({ run, children }: { run: Summary; children: string }) {
  const current = useConversation((state) => state.id === run.conversation);
  return (
    <button
      type="button"
      className="run-title truncate"
      title={run.goal}
      aria-current={current}
      onClick={() => show(run)}
    >
      {children}
    </button>
  );
}

export function RunCard({ card, chat }: CardProps) {
  return (
    <article aria-label={card.title}>
      <Title run={card.run}>{card.title}</Title>
      <div className="run-row">
        <Facts card={card} />
        <Actions card={card} />
      </div>
      <Need card={card} chat={chat} />
    </article>
  );
}

async function discardOthers(kept: string): Promise<void> {
  const question = {
    title: t("discardOthers"),
    message: t("discardOthersMessage"),
    action: t("discardOthers"),
    danger: true,
  };
  if (await confirm(question)) await Board.DiscardRivals(kept);
}

/** The attempts at one goal, side by side. */
export function Contest({ cards, chat }: { cards: Card[]; chat: ChatParts }) {
  const picked = cards.find(({ run }) => run.picked)?.run;
  const others = cards.some(({ run, worktree }) => worktree && run !== picked);
  return (
    <article aria-label={cards[0]?.title}>
      <header>
        <strong className="truncate spacer" title={cards[0]?.run.goal}>
          {cards[0]?.title}
        </strong>
        {picked && others && (
          <Button small variant="ghost" onClick={() => discardOthers(picked.run).catch(toastError)}>
            {t("discardOthers")}
          </Button>
        )}
      </header>
      <div className="attempts">
        {cards.map((card, index) => {
          const { run } = card;
          const name = t("attempt", { n: index + 1 });
          return (
            <section key={run.run} aria-label={name} data-picked={run === picked}>
              <header>
                <Title run={run}>{name}</Title>
                <span className="muted truncate spacer">{run.model}</span>
                {run.picked && (
                  <Badge tone="accent" icon={Trophy}>
                    {t(run.picked === "person" ? "picked" : "best")}
                  </Badge>
                )}
              </header>
              <Facts card={card} attempt />
              <Need card={card} chat={chat} />
              <footer>
                {run !== picked && card.worktree && !isGoing(run) && (
                  <Button small icon={Check} onClick={() => Board.Pick(run.run).catch(toastError)}>
                    {t("pick")}
                  </Button>
                )}
                <Actions card={card} compact={run !== picked} />
              </footer>
            </section>
          );
        })}
      </div>
    </article>
  );
}
