import { Layers, Repeat } from "lucide-react";
import { type MouseEvent, useCallback, useEffect, useState } from "react";
import { Board, type Card } from "../../bridge/runs";
import { runCommand } from "../../shell/commands";
import { Button, Empty, ErrorState, formatBytes, Loading, useLoad } from "../../ui";
import { type ChatParts, refresh, useBoard } from "./board";
import { type Group, groupsOf } from "./groups";
import { t } from "./messages";
import { NewRun } from "./NewRun";
import { Contest, RunCard } from "./RunCard";
import "./runs.css";

const firstFinished = 8;

/** Sizes are read again only when a worktree comes or goes or its run ends, since that walks every file. */
function Disk({ cards }: { cards: Card[] }) {
  const state = cards
    .filter(({ worktree }) => worktree)
    .map(({ run }) => `${run.run} ${run.status} ${run.steps > 0}`)
    .join();
  const { value = {} } = useLoad(useCallback(() => (state ? Board.Sizes() : Promise.resolve({})), [state]));
  const sizes = Object.values<number>(value);
  const size = formatBytes(sizes.reduce((sum, bytes) => sum + bytes, 0));
  return (
    <span className="muted truncate spacer runs-disk">{sizes.length > 0 && t("disk", { n: sizes.length, size })}</span>
  );
}

/** A click moves its card to another group, so the second of a double click would land, stop or approve another run. */
function dropRepeatedClick(event: MouseEvent): void {
  if (event.detail > 1 && (event.target as Element).closest(".runs-group button")) event.stopPropagation();
}

function GroupList({ group: { name, entries }, chat }: { group: Group; chat: ChatParts }) {
  const [all, setAll] = useState(name !== "finished");
  const keepsWorktree = (entry: Card[]) => entry.some(({ worktree }) => worktree);
  const shown = entries.filter((entry, index) => all || index < firstFinished || keepsWorktree(entry));
  return (
    <section className="runs-group" aria-label={t(name)} data-group={name} onClickCapture={dropRepeatedClick}>
      <h3>
        {t(name)} <span className="muted">{entries.length}</span>
      </h3>
      {shown.map(([first, ...rest]) => {
        if (!first) return null;
        if (rest.length > 0) return <Contest key={first.run.run} cards={[first, ...rest]} chat={chat} />;
        return <RunCard key={first.run.run} card={first} chat={chat} />;
      })}
      {shown.length < entries.length && (
        <Button small variant="ghost" onClick={() => setAll(true)}>
          {t("more", { n: entries.length - shown.length })}
        </Button>
      )}
    </section>
  );
}

/** Every run of the workspace, by what the person has to do about it. `opened` grows each time that they ask for it. */
export default function RunsView({ chat, opened }: { chat: ChatParts; opened: number }) {
  const cards = useBoard((board) => board.cards);
  const error = useBoard((board) => board.error);
  useEffect(() => {
    useBoard.setState({ shown: true });
    refresh();
    return () => useBoard.setState({ shown: false });
  }, []);
  return (
    <section className="listing" aria-label={t("title")}>
      <div>
        <header>
          <h2>{t("title")}</h2>
          <Disk cards={cards ?? []} />
          <Button small variant="ghost" icon={Repeat} onClick={() => runCommand("loops.open")}>
            {t("loops")}
          </Button>
        </header>
        <NewRun chat={chat} opened={opened} />
        {error !== undefined ? <ErrorState error={error} onRetry={refresh} /> : !cards && <Loading />}
        {cards?.length === 0 && <Empty icon={Layers} title={t("empty")} hint={t("emptyHint")} />}
        {groupsOf(cards ?? []).map((group) => (
          <GroupList key={group.name} group={group} chat={chat} />
        ))}
      </div>
    </section>
  );
}
