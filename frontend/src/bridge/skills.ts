import type { api, skill, supervisor } from "../../wailsjs/go/models";

export * as Skills from "../../wailsjs/go/api/Skills";

export type Skill = skill.Skill;
export type SkillSource = skill.Source;
export type SkillDetails = api.SkillDetails;
export type Trial = supervisor.Trial;
