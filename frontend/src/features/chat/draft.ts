import { create } from "zustand";
import type { Message, Picture } from "../../bridge/runs";
import type { Selection } from "../../shell/intents";
import { toast } from "../../ui";
import { baseName } from "../../ui/paths";
import { t } from "./messages";

/** Text from elsewhere that goes with the message: a selection, or an MCP resource. */
export interface Quote {
  label: string;
  text: string;
}

export interface Draft {
  text: string;
  mentions: string[];
  quotes: Quote[];
  images: Picture[];
  /** Set if the text was begun while a question was waiting. Other text is no answer to one. */
  answers?: boolean;
}

export const emptyDraft: Draft = { text: "", mentions: [], quotes: [], images: [], answers: false };

/** The message being written in the conversation on screen. Only the input draws from it, so typing costs the same in any conversation. */
export const useDraft = create<Draft>(() => emptyDraft);

export const useFocusRequest = create(() => ({ count: 0 }));

export const focusInput = () => useFocusRequest.setState(({ count }) => ({ count: count + 1 }));

export function mention(path: string): void {
  useDraft.setState(({ mentions }) => ({ mentions: [...new Set([...mentions, path])] }));
}

export function quote(added: Quote): void {
  useDraft.setState(({ quotes }) => ({ quotes: [...quotes.filter(({ label }) => label !== added.label), added] }));
}

export function quoteSelection({ path, startLine, endLine, text }: Selection): void {
  const lines = startLine === endLine ? `${startLine}` : `${startLine}-${endLine}`;
  quote({
    label: `${baseName(path)}:${lines}`,
    text: `<selection path=${JSON.stringify(path)} lines="${lines}">\n${text}\n</selection>`,
  });
}

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const largestImage = 3500 << 10;

export function attachImages(files: Iterable<File>): void {
  for (const file of files) {
    if (!imageTypes.includes(file.type) || file.size > largestImage) {
      toast(t("badImage", { name: file.name }), { tone: "danger" });
      continue;
    }
    const reader = new FileReader();
    reader.onload = () => {
      const image = { mediaType: file.type, data: String(reader.result).replace(/^[^,]*,/, "") };
      useDraft.setState(({ images }) => ({ images: [...images, image] }));
    };
    reader.readAsDataURL(file);
  }
}

export const imageSource = ({ mediaType, data }: Picture) => `data:${mediaType};base64,${data}`;

export function toMessage({ text, mentions, quotes, images }: Draft): Message {
  return {
    text,
    mentions,
    images,
    labels: quotes.map((q) => q.label),
    context: quotes.map((q) => q.text).join("\n\n"),
  };
}
