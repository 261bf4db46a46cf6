import { ArrowLeftRight, Clock, Paperclip, RotateCw, TriangleAlert } from "lucide-react";
import { memo } from "react";
import type { Item, NoteItem, UserItem } from "../../run/state";
import { isRunning, useConversation, useLive } from "../../run/store";
import { request } from "../../shell/intents";
import { relativePath } from "../../shell/workbench";
import { Badge, Markdown, Spinner, say } from "../../ui";
import { imageSource } from "./draft";
import { Fold } from "./Fold";
import { t } from "./messages";
import { StepCard } from "./StepCard";
import { Verdict } from "./Verdict";

/** Follows a link to a file, which may end in :LINE or #LLINE. */
function openLink(href: string): void {
  const [, path = href, line] = /^(.*?)(?::|#L)(\d+)(?:[:-].*)?$/.exec(href) ?? [];
  let decoded = path;
  try {
    decoded = decodeURI(path);
  } catch {
    // A bare % belongs to the name.
  }
  request("openFile", { path: relativePath(decoded), line: line ? Number(line) : undefined });
}

function Said({ item }: { item: UserItem }) {
  return (
    <div className="said">
      <p className="selectable">{item.text}</p>
      {item.attachments.length + item.images.length > 0 && (
        <div className="chips">
          {item.attachments.map((label) => (
            <span key={label} className="chip">
              <Paperclip size={11} />
              <span className="truncate">{label}</span>
            </span>
          ))}
          {item.images.map((image, index) => (
            <img key={String(index)} src={imageSource(image)} alt={t("image", { n: index + 1 })} />
          ))}
        </div>
      )}
      {item.queued && <Badge icon={Clock}>{t("queued")}</Badge>}
    </div>
  );
}

function Reply({ id, text, reasoning }: { id: string; text: string; reasoning: string }) {
  return (
    <div className="reply">
      {reasoning.trim() && (
        <Fold id={id} label={t("reasoning")}>
          {reasoning.trim()}
        </Fold>
      )}
      {text.trim() && <Markdown text={text} onLink={openLink} />}
    </div>
  );
}

const sentence = (text: string) => text.trim().replace(/[^.!?。]$/, "$&.");

const notes = ["checks_failed", "circling", "plan_halted", "plan_approved", "unfinished"] as const;

function Note({ item: { event, run, key } }: { item: NoteItem }) {
  const warn = (Icon: typeof RotateCw, text: string) => (
    <p className="note warning-note selectable">
      <Icon size={13} />
      <span>{text}</span>
    </p>
  );
  switch (event.type) {
    case "model_retrying": {
      const seconds = Math.ceil(event.wait / 1000);
      return warn(RotateCw, t("retrying", { model: event.model, reason: sentence(event.reason), seconds }));
    }
    case "model_switched":
      return warn(ArrowLeftRight, t("switched", { from: event.from, to: event.to, reason: event.reason }));
    case "warned":
      return warn(TriangleAlert, say(undefined, event.text));
    case "compacted":
      return (
        <Fold id={`${run} ${key}`} label={t("compacted", { n: event.cut })}>
          {event.summary}
        </Fold>
      );
    case "noted": {
      const kind = notes.find((known) => known === event.kind);
      return <p className="note">{kind ? t(`note_${kind}`) : event.text}</p>;
    }
    case "files_restored":
      return <p className="note divider-note">{t(`restored_${event.kind as "undo" | "redo" | "revert"}`)}</p>;
    case "run_resumed":
      return <p className="note divider-note">{t("resumed")}</p>;
  }
}

export const Row = memo(({ item }: { item: Item }) => {
  switch (item.kind) {
    case "user":
      return <Said item={item} />;
    case "reply":
      return <Reply id={`${item.run} ${item.key}`} text={item.text} reasoning={item.reasoning} />;
    case "step":
      return <StepCard item={item} />;
    case "note":
      return <Note item={item} />;
    case "verdict":
      return <Verdict item={item} />;
  }
});

/** The reply that is on its way. */
export function LiveRow() {
  const live = useLive((state) => state.live);
  const thinking = useConversation((state) => {
    const last = state.items.findLast(({ kind }) => kind !== "user");
    return isRunning(state) && !state.request && !(last?.kind === "step" && last.state === "running");
  });
  if (!thinking) return null;
  return (
    <div className="chat-row">
      {(live?.text || live?.reasoning) && <Reply id="live" text={live.text ?? ""} reasoning={live.reasoning ?? ""} />}
      {!live?.text && (
        <p className="note">
          <Spinner size={13} />
          {t("thinking")}
        </p>
      )}
    </div>
  );
}
