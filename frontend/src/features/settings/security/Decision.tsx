import { Badge, type Tone } from "../../../ui";
import { t } from "./messages";

export const tones = {
  allow: "success",
  ask: "warning",
  deny: "danger",
  approved: "success",
  refused: "danger",
  user: "neutral",
} satisfies Record<string, Tone>;

export function Decision({ decision }: { decision: string }) {
  const name = decision as keyof typeof tones;
  return <Badge tone={tones[name]}>{t(name)}</Badge>;
}
