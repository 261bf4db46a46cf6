import {
  CircleCheck,
  CircleDot,
  CirclePause,
  CircleSlash,
  CircleStop,
  CircleX,
  Clock,
  Eye,
  GitMerge,
  type LucideIcon,
  ShieldCheck,
  Trash2,
  Undo2,
  ZapOff,
} from "lucide-react";
import type { Summary } from "../bridge/runs";
import { say, type Tone } from "../ui";
import type { Conversation } from "./state";
import { lastRun } from "./store";

const looks = {
  running: ["accent", CircleDot],
  waiting: ["warning", Eye],
  queued: ["neutral", Clock],
  landed: ["success", GitMerge],
  discarded: ["neutral", Trash2],
  undone: ["neutral", Undo2],
  partlyUndone: ["warning", Undo2],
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
  busy: boolean;
}

/** How a run's standing is shown, in every view. */
export function lookOf({ standing, status, label }: Summary): Look {
  const known = Object.hasOwn(looks, standing);
  const [tone, icon] = known ? looks[standing as keyof typeof looks] : looks.running;
  return { label: say(label), tone, icon, busy: status === "running" && !known };
}

/** The look of the conversation's last run. */
export function standing(state: Conversation): Look | undefined {
  const run = lastRun(state);
  return run && lookOf(run);
}
