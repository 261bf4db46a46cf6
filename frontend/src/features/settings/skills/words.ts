import type { Skill } from "../../../bridge/skills";
import { t } from "./messages";

export const scopes = ["project", "user", "builtin"] as const;
export const modes = ["instructions", "config", "code", "mcp"] as const;
const sections = ["triggers", "inputs", "steps", "output", "errors", "examples"] as const;

/** Translates a scope, a mode or a kind of section, which Go gives as a plain string. */
export function word(value: string | undefined): string {
  const known = [...scopes, ...modes, ...sections].find((key) => key === value);
  return known ? t(known) : (value ?? "");
}

/** A skill that could not load has no name, so its folder stands in. */
export function titleOf(skill: Skill): string {
  const parts = skill.path.split(/[\\/]/).filter((part) => part.toLowerCase() !== "skill.md");
  return skill.name ?? parts.at(-1) ?? skill.path;
}
