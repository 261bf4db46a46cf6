import { lastRun, useConversation } from "../../run/store";
import { beforeLeaving, loadView, saveView } from "../../shell/workbench";
import { type Draft, emptyDraft, useDraft } from "./draft";

/** How much typing a crash can lose, in milliseconds. */
const delay = 400;

let shown = "";
let savedImages: Draft["images"] | undefined;

const stored = (conversation: string): Draft => ({
  ...loadView(`draft ${conversation}`, emptyDraft),
  ...loadView(`images ${conversation}`, { images: emptyDraft.images }),
});

/** Images are kept apart, so that typing does not write them again. */
function store(conversation: string, { images, ...rest }: Draft): void {
  const empty = !rest.text && rest.mentions.length + rest.quotes.length === 0;
  saveView(`draft ${conversation}`, empty ? undefined : { ...rest, answers: false });
  if (conversation !== shown || images !== savedImages)
    saveView(`images ${conversation}`, images.length > 0 ? { images } : undefined);
  if (conversation === shown) savedImages = images;
}

const storeShown = () => store(shown, useDraft.getState());

/** Changes a conversation's draft, whether that is on screen or not, and returns it as it was. */
export function changeDraft(conversation: string, change: (draft: Draft) => Draft): Draft {
  const before = conversation === shown ? useDraft.getState() : stored(conversation);
  if (conversation === shown) useDraft.setState(change(before), true);
  else store(conversation, change(before));
  return before;
}

/** Gives each conversation its own draft, also after a restart. */
export function keepDrafts(): void {
  const show = (conversation: string) => {
    shown = conversation;
    const draft = stored(shown);
    savedImages = draft.images;
    useDraft.setState(draft, true);
  };
  show(useConversation.getState().id);
  useConversation.subscribe(({ id }) => {
    if (id === shown) return;
    storeShown();
    show(id);
  });
  let timer: ReturnType<typeof setTimeout> | undefined;
  useDraft.subscribe(({ text }, before) => {
    clearTimeout(timer);
    timer = setTimeout(storeShown, text ? delay : 0);
    if (text && !before.text) useDraft.setState({ answers: !!lastRun(useConversation.getState())?.request?.question });
  });
  beforeLeaving(async () => storeShown());
}
