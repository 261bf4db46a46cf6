import {
  CircleCheck,
  CircleDot,
  CirclePause,
  CircleSlash,
  CircleStop,
  CircleX,
  Eye,
  type LucideIcon,
  ShieldCheck,
  ZapOff,
} from "lucide-react";
import type { Conversation } from "../../run/state";
import type { Tone } from "../../ui";
import { t } from "./messages";

const looks = {
  running: ["accent", CircleDot],
  verified: ["success", ShieldCheck],
  done: ["neutral", CircleCheck],
  notVerified: ["warning", CircleCheck],
  failed: ["danger", CircleX],
  stopped: ["warning", CircleStop],
  review: ["warning", Eye],
  cancelled: ["neutral", CircleSlash],
  paused: ["neutral", CirclePause],
  interrupted: ["warning", ZapOff],
} as const satisfies Record<string, [Tone, LucideIcon]>;

export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

/** How a status is shown. A run that changed files and had no checks says that it is not verified. */
export function lookOf(status: string, changedFiles = false): Look {
  const name = status === "done" && changedFiles ? "notVerified" : (status as keyof typeof looks);
  const [tone, icon] = looks[name] ?? looks.done;
  return { label: name in looks ? t(name) : status, tone, icon };
}

/** Where the conversation's last run stands: its phase while it goes, then its verdict. */
export function standing(state: Conversation): (Look & { busy: boolean }) | undefined {
  const run = state.runs.at(-1);
  if (!run) return undefined;
  if (run.status !== "running") return { ...lookOf(run.status, run.revision > 0), busy: false };
  if (state.request) return { label: t("waiting"), tone: "warning", icon: Eye, busy: false };
  return { ...lookOf("running"), label: t(run.phase), busy: true };
}
