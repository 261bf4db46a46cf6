import { ArrowLeftRight, Clock, type LucideIcon, Paperclip, RotateCw, TriangleAlert } from "lucide-react";
import { memo } from "react";
import { endsInStep, type Item, type NoteItem, type UserItem } from "../../run/state";
import { isRunning, lastRun, useConversation, useLive } from "../../run/store";
import { Badge, Markdown, say } from "../../ui";
import { GrowingMarkdown } from "../../ui/Markdown";
import { Paths } from "../../ui/Paths";
import { imageSource } from "./draft";
import { Fold } from "./Fold";
import { t } from "./messages";
import { StepCard } from "./StepCard";
import { Thinking } from "./Thinking";
import { Verdict } from "./Verdict";

function Said({ item }: { item: UserItem }) {
  const { attachments = [], images = [] } = item;
  return (
    <div className="said">
      <p className="selectable">
        <Paths text={item.text} />
      </p>
      {attachments.length + images.length > 0 && (
        <div className="chips">
          {[...new Set(attachments)].map((label) => (
            <span key={label} className="chip">
              <Paperclip size={11} />
              <span className="truncate">{label}</span>
            </span>
          ))}
          {images.map((image, index) => (
            <img key={String(index)} src={imageSource(image)} alt={t("image", { n: index + 1 })} />
          ))}
        </div>
      )}
      {item.queued && <Badge icon={Clock}>{t("queued")}</Badge>}
      {item.dropped && <Badge>{t("dropped")}</Badge>}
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
      {text.trim() && (id === "live" ? <GrowingMarkdown text={text} /> : <Markdown text={text} />)}
    </div>
  );
}

const warnings: Record<string, LucideIcon | undefined> = {
  warning: TriangleAlert,
  retry: RotateCw,
  switch: ArrowLeftRight,
};

function Note({ item: { note, run, key } }: { item: NoteItem }) {
  const text = say(note.says, note.text);
  const Icon = warnings[note.kind];
  if (Icon) {
    return (
      <p className="note warning-note selectable">
        <Icon size={13} />
        <span>{text}</span>
      </p>
    );
  }
  if (note.detail) {
    return (
      <Fold id={`${run} ${key}`} label={text}>
        {note.detail}
      </Fold>
    );
  }
  return <p className={note.kind === "plain" ? "note" : "note divider-note"}>{text}</p>;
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
  const thinking = useConversation((state) => isRunning(state) && !lastRun(state)?.request && !endsInStep(state.items));
  if (!thinking) return null;
  return (
    <div className="chat-row">
      {(live?.text || live?.reasoning) && <Reply id="live" text={live.text ?? ""} reasoning={live.reasoning ?? ""} />}
      <Thinking asking={live?.asking} text={live?.text} />
    </div>
  );
}
