import type { api, skill } from "../../wailsjs/go/models";

export * as Skills from "../../wailsjs/go/api/Skills";

export type Skill = skill.Skill;
export type SkillSource = skill.Source;
export type SkillDetails = api.SkillDetails;
export type Trial = api.Trial;

/** The payload of "skills:approval". */
export interface TrialApproval {
  call: string;
  target: string;
  preview: string;
  rule: string;
}
