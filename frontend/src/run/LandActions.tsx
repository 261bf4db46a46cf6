import { Ellipsis, GitMerge, Reply, Trash2 } from "lucide-react";
import { useState } from "react";
import { Git } from "../bridge/git";
import { Board, type Summary } from "../bridge/runs";
import { request, useGitChanges } from "../shell/intents";
import { Button, confirm, copyText, errorText, IconButton, Menu, type MenuItem, say, toast, toastError } from "../ui";
import { t } from "./messages";
import { isGoing, useDriven } from "./store";
import { WorktreeFiles } from "./WorktreeFiles";
import "./run.css";

const endedWell = ({ status }: Summary) => status === "verified" || status === "done";

async function discard({ run }: Summary): Promise<void> {
  const question = { title: t("discardTitle"), message: t("discardMessage"), action: t("discard"), danger: true };
  if (await confirm(question)) await Board.Discard(run);
}

async function sendBack({ run }: Summary): Promise<void> {
  request("openConversation", { id: (await Board.SendBack(run)).conversation });
}

/** A hook may have much to say, and the run's card has moved by then, so a failure gets a dialog. */
async function landAndCommit({ run }: Summary): Promise<void> {
  try {
    const said = await Git.LandAndCommit({ run, force: false, skipChecks: false });
    if (said.text) toast(say(said));
  } catch (error) {
    const message = <span className="program-words mono selectable">{errorText(error)}</span>;
    if (await confirm({ title: t("notCommitted"), message, action: t("openGit") })) request("openGit", {});
  }
}

interface LandProps {
  run: Summary;
  /** Leaves only the menu. */
  compact?: boolean;
  /** Set if it is known to be landing, also by another program. */
  underWay?: boolean;
}

/** What the person can do with the worktree of a run that has ended. */
export function LandActions({ run, compact, underWay }: LandProps) {
  const [asked, setAsked] = useState(false);
  const driven = useDriven(({ runs }) =>
    runs.some((other) => other.role === "landing" && other.parent === run.run && isGoing(other)),
  );
  const inRepository = useGitChanges(({ head }) => head !== undefined);
  const landing = underWay || driven;
  const busy = asked || landing;
  const act = (work: () => Promise<unknown>) => () => {
    setAsked(true);
    work()
      .catch(toastError)
      .finally(() => setAsked(false));
  };
  const land = (skipChecks = false) => Board.Land({ run: run.run, force: !endedWell(run), skipChecks });
  const landAfter = (title: string, message: string, skipChecks: boolean) =>
    act(async () => (await confirm({ title: title.replace("…", ""), message, action: t("land") })) && land(skipChecks));
  const refused = run.fate?.fate === "refused";
  const ready = endedWell(run) && !refused;
  const items: MenuItem[] = [
    endedWell(run) && (refused || Boolean(compact)) && { label: t(refused ? "landAgain" : "land"), run: act(land) },
    ready && inRepository && { label: t("landAndCommit"), run: act(() => landAndCommit(run)) },
    !endedWell(run) && { label: t("landAnyway"), run: landAfter(t("landAnyway"), t("anywayMessage"), false) },
    refused &&
      !run.fate?.conflicts && {
        label: t("landUnchecked"),
        run: landAfter(t("landUnchecked"), t("uncheckedMessage"), true),
      },
    { label: t("discardMenu"), icon: Trash2, danger: true, run: act(() => discard(run)) },
  ];
  return (
    <>
      {ready && !compact && (
        <Button small variant="primary" icon={GitMerge} busy={busy} title={t("landHint")} onClick={act(land)}>
          {t(landing ? "landing" : "land")}
        </Button>
      )}
      {refused && !compact && (
        <Button
          small
          variant="primary"
          icon={Reply}
          busy={busy}
          title={t("sendBackHint")}
          onClick={act(() => sendBack(run))}
        >
          {t(landing ? "landing" : "sendBack")}
        </Button>
      )}
      <WorktreeMenu run={run} more={busy ? [] : items} />
    </>
  );
}

/** The ways into a run's worktree. */
export function WorktreeMenu({ run: { checkout = "" }, more = [] }: { run: Summary; more?: MenuItem[] }) {
  const [browsing, setBrowsing] = useState(false);
  const items: MenuItem[] = [
    { label: t("files"), run: () => setBrowsing(true) },
    { label: t("terminal"), run: () => request("openTerminal", { dir: checkout }) },
    { label: t("copyPath"), run: () => copyText(checkout) },
    more.length > 0 && "separator",
    ...more,
  ];
  return (
    <>
      <Menu items={items} align="end">
        <IconButton icon={Ellipsis} label={t("worktree")} />
      </Menu>
      {browsing && <WorktreeFiles root={checkout} onClose={() => setBrowsing(false)} />}
    </>
  );
}

/** Says where the work of a run in a worktree is. `brief` says only what went wrong. */
export function Fate({ run: { fate, changed }, brief }: { run: Summary; brief?: boolean }) {
  const refused = fate?.fate === "refused";
  const said = fate?.why?.text ? say(fate.why) : fate?.fate === "apart" && changed > 0 && !brief && t("apart");
  if (!said || (brief && fate?.fate !== "apart" && !refused) || fate?.fate === "moved") return null;
  const show = async () => request("openConversation", { id: (await Board.Find(fate?.by ?? "")).conversation });
  return (
    <p className="fate selectable" data-tone={refused ? "warning" : undefined}>
      {said}{" "}
      {refused && !fate.conflicts && (
        <button type="button" onClick={() => show().catch(toastError)}>
          {t("showLanding")}
        </button>
      )}
    </p>
  );
}
