import { MessagesSquare, Pencil, Trash2 } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { type ConversationEntry, Runs } from "../../bridge/runs";
import { lookOf } from "../../run/look";
import { showConversation, useConversation, useDriven } from "../../run/store";
import { request } from "../../shell/intents";
import { confirm, Empty, ErrorState, formatTime, IconButton, Loading, TextField, toastError, useLoad } from "../../ui";
import { openConversation } from "./actions";
import { emptyDraft } from "./draft";
import { changeDraft } from "./keptDrafts";
import { t } from "./messages";

function Entry({ entry, onChange }: { entry: ConversationEntry; onChange: () => void }) {
  const current = useConversation((state) => state.id === entry.id);
  const [title, setTitle] = useState<string>();
  const { label, tone, icon: Icon } = lookOf(entry.last);
  const rename = async () => {
    if (title !== undefined && title !== entry.title) await Runs.Rename(entry.id, title).then(onChange, toastError);
    setTitle(undefined);
  };
  const remove = async () => {
    const message = t("deleteMessage", { title: entry.title });
    if (!(await confirm({ title: t("deleteTitle"), message, action: t("delete"), danger: true }))) return;
    await Runs.Delete(entry.id);
    if (current) await showConversation("");
    changeDraft(entry.id, () => emptyDraft);
    request("conversationDeleted", { id: entry.id });
    onChange();
  };
  if (title !== undefined) {
    return (
      <li>
        <TextField
          autoFocus
          aria-label={t("title")}
          value={title}
          onValue={setTitle}
          onEnter={rename}
          onBlur={rename}
          onKeyDown={({ key }) => key === "Escape" && setTitle(undefined)}
        />
      </li>
    );
  }
  return (
    <li aria-current={current}>
      <button type="button" className="spacer" onClick={() => openConversation(entry.id)}>
        <span className="truncate">{entry.title}</span>
        <span className="conversation-facts">
          <span data-tone={tone}>
            <Icon size={12} />
            {label}
          </span>
          {formatTime(entry.updated)}
        </span>
      </button>
      <IconButton icon={Pencil} label={t("rename")} onClick={() => setTitle(entry.title)} />
      <IconButton icon={Trash2} label={t("delete")} onClick={() => remove().catch(toastError)} />
    </li>
  );
}

/** The workspace's conversations, to search, open, rename and delete. */
export function Conversations() {
  const [query, setQuery] = useState("");
  const { value, error, reload } = useLoad(useCallback(() => Runs.Conversations(query), [query]));
  const standings = useDriven(({ runs }) => runs.map(({ standing }) => standing).join());
  useEffect(() => void (standings && reload()), [standings, reload]);
  return (
    <div className="conversations">
      <TextField
        autoFocus
        type="search"
        aria-label={t("searchConversations")}
        placeholder={t("searchConversations")}
        value={query}
        onValue={setQuery}
        onEnter={() => value?.[0] && openConversation(value[0].id)}
      />
      {error ? <ErrorState error={error} onRetry={reload} /> : !value && <Loading />}
      {value?.length === 0 && <Empty icon={MessagesSquare} title={t(query.trim() ? "noMatches" : "noConversations")} />}
      <ul aria-label={t("conversations")}>
        {value?.map((entry) => (
          <Entry key={entry.id} entry={entry} onChange={reload} />
        ))}
      </ul>
    </div>
  );
}
