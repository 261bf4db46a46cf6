import { ArrowUp, GitFork, ImagePlus, Pause, Sparkles, Square, X } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { isApart, isRunning, lastRun, useConversation } from "../../run/store";
import { Button, IconButton, Notice, TextArea, toastError } from "../../ui";
import { pause, send, stop, useView } from "./actions";
import { Controls, ModelControl, ReviewerControl } from "./Controls";
import { attachImages, imageSource, imageTypes, useDraft, useFocusRequest } from "./draft";
import { t } from "./messages";
import { type Suggestion, useMatchingSkills, useSuggestions } from "./suggest";
import { useChosen, useTerms } from "./terms";
import { tokenAt } from "./token";

function Attachments() {
  const { mentions, quotes, images } = useDraft();
  if (mentions.length + quotes.length + images.length === 0) return null;
  const chip = (label: string, remove: () => void, source?: string) => (
    <span key={label} className="chip">
      {source && <img src={source} alt="" />}
      <span className="truncate">{label}</span>
      <button type="button" aria-label={t("remove", { name: label })} onClick={remove}>
        <X size={11} />
      </button>
    </span>
  );
  return (
    <div className="chips">
      {mentions.map((path, i) => chip(path, () => useDraft.setState({ mentions: mentions.toSpliced(i, 1) })))}
      {quotes.map(({ label }, i) => chip(label, () => useDraft.setState({ quotes: quotes.toSpliced(i, 1) })))}
      {images.map((image, i) =>
        chip(t("image", { n: i + 1 }), () => useDraft.setState({ images: images.toSpliced(i, 1) }), imageSource(image)),
      )}
    </div>
  );
}

function MatchingSkills({ text }: { text: string }) {
  const names = useMatchingSkills(text);
  if (names.length === 0) return null;
  return (
    <fieldset className="chips" aria-label={t("trySkill")}>
      {names.map((name) => (
        <button
          key={name}
          type="button"
          className="chip"
          onClick={() => useDraft.setState({ text: `/${name} ${text}` })}
        >
          <Sparkles size={11} />/{name}
        </button>
      ))}
    </fieldset>
  );
}

function NotAnAnswer() {
  if (!useDraft(({ text, answers }) => text !== "" && !answers)) return null;
  const actions = (
    <Button small onClick={() => useDraft.setState({ answers: true })}>
      {t("makeAnswer")}
    </Button>
  );
  return <Notice actions={actions}>{t("notAnAnswer")}</Notice>;
}

function RunButtons({ running, ready }: { running: boolean; ready: boolean }) {
  const run = useConversation((state) => lastRun(state)?.run);
  const pausing = useView((view) => view.pausing === run);
  return (
    <>
      {running && (
        <IconButton icon={Pause} label={t(pausing ? "pausing" : "pause")} disabled={pausing} onClick={pause} />
      )}
      {running && <IconButton icon={Square} label={t("stop")} className="stop" onClick={stop} />}
      {(ready || !running) && (
        <IconButton icon={ArrowUp} label={t("send")} className="send" disabled={!ready} onClick={send} />
      )}
    </>
  );
}

/** A conversation that has a worktree stays in it. */
function WorktreeSwitch({ running }: { running: boolean }) {
  const apart = useConversation((state) => isApart(lastRun(state)));
  const { worktree } = useTerms();
  return (
    <IconButton
      icon={GitFork}
      label={t(apart ? "inWorktree" : "useWorktree")}
      pressed={apart || (worktree && !running)}
      disabled={apart || running}
      onClick={() => useChosen.setState({ worktree: !worktree })}
    />
  );
}

/** The input, with its attachments, suggestions and the terms of the run. */
export function Composer() {
  const text = useDraft((draft) => draft.text);
  const running = useConversation(isRunning);
  const asked = useConversation((state) => Boolean(lastRun(state)?.request?.question));
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const listId = useId();
  const [caret, setCaret] = useState(0);
  const [cursor, setCursor] = useState({ text, at: 0, dismissed: false });
  const { at, dismissed } = cursor.text === text ? cursor : { at: 0, dismissed: false };
  const token = dismissed ? undefined : tokenAt(text, Math.min(caret, text.length));
  const suggestions = useSuggestions(token);

  const focusRequests = useFocusRequest((state) => state.count);
  useEffect(() => {
    if (focusRequests > 0) requestAnimationFrame(() => input.current?.focus());
  }, [focusRequests]);

  const pick = (suggestion: Suggestion) => {
    if (!token) return;
    const head = `${text.slice(0, token.start)}${suggestion.insert} `;
    useDraft.setState({ text: head + text.slice(token.end) });
    setCaret(head.length);
    requestAnimationFrame(() => input.current?.setSelectionRange(head.length, head.length));
    Promise.resolve(suggestion.attach?.()).catch(toastError);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const current = suggestions[at];
    if (!current) return;
    const move = (by: number) =>
      setCursor({ text, at: (at + by + suggestions.length) % suggestions.length, dismissed });
    if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Escape") setCursor({ text, at, dismissed: true });
    else if (event.key === "Enter" || event.key === "Tab") pick(current);
    else return;
    event.preventDefault();
  };

  return (
    <div className="composer">
      {suggestions.length > 0 && (
        <div id={listId} className="suggestions menu" role="listbox" aria-label={t("suggestions")}>
          {suggestions.map((suggestion, index) => (
            <button
              key={suggestion.insert}
              id={`${listId}-${index}`}
              type="button"
              role="option"
              className="menu-item"
              tabIndex={-1}
              aria-selected={index === at}
              data-highlighted={index === at ? "" : undefined}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => pick(suggestion)}
            >
              {suggestion.icon}
              <span className="truncate">{suggestion.label}</span>
              <span className="truncate muted spacer">{suggestion.hint}</span>
            </button>
          ))}
        </div>
      )}
      {!running && <MatchingSkills text={text} />}
      {asked && <NotAnAnswer />}
      <div className="composer-box">
        <Attachments />
        <TextArea
          ref={input}
          rows={2}
          grows
          aria-label={t("goal")}
          aria-controls={suggestions.length > 0 ? listId : undefined}
          aria-activedescendant={suggestions.length > 0 ? `${listId}-${at}` : undefined}
          placeholder={t(asked ? "answerPlaceholder" : running ? "steerPlaceholder" : "goalPlaceholder")}
          value={text}
          onChange={({ target }) => {
            useDraft.setState({ text: target.value });
            setCaret(target.selectionStart);
          }}
          onSelect={(event) => setCaret(event.currentTarget.selectionStart)}
          onKeyDown={onKeyDown}
          onEnter={send}
          onPaste={({ clipboardData }) => clipboardData.getData("text") === "" && attachImages(clipboardData.files)}
          onDrop={(event) => attachImages(event.dataTransfer.files)}
        />
        <div className="composer-bar">
          <ModelControl />
          <ReviewerControl fixed={running} />
          <span className="spacer" />
          <input
            ref={picker}
            hidden
            multiple
            type="file"
            accept={imageTypes.join()}
            onChange={({ target }) => {
              attachImages([...(target.files ?? [])]);
              target.value = "";
            }}
          />
          <WorktreeSwitch running={running} />
          <IconButton icon={ImagePlus} label={t("attach")} onClick={() => picker.current?.click()} />
          <RunButtons running={running} ready={text.trim() !== ""} />
        </div>
      </div>
      <Controls fixed={running} />
    </div>
  );
}
