import { Database, MessageSquareText, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Files } from "../../bridge/files";
import { MCP, type Prompt } from "../../bridge/mcp";
import { Skills } from "../../bridge/skills";
import { FileIcon } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { type Draft, mention, quote } from "./draft";
import { t } from "./messages";
import { parseSlash, type Token } from "./token";

export interface Suggestion {
  label: string;
  hint: string;
  icon: ReactNode;
  /** Takes the place of the token. */
  insert: string;
  attach?: () => unknown;
}

const most = 8;

const holds = (query: string) => (suggestion: Suggestion) =>
  suggestion.insert.toLowerCase().includes(query.toLowerCase());

const promptName = ({ server, name }: Prompt) => `${server}:${name}`.replace(/\s+/g, "-");

const usableSkills = async () => (await Skills.List()).filter(({ enabled, error }) => enabled && !error);

async function mentionable(query: string): Promise<Suggestion[]> {
  const [names, resources] = await Promise.all([Files.Find(query, true, most), MCP.Resources().catch(() => [])]);
  const files = names.map(({ path, isDir }) => {
    const named = isDir ? `${path}/` : path;
    const icon = <FileIcon path={path} folder={isDir} />;
    return { label: baseName(path), hint: dirName(path), icon, insert: `@${named}`, attach: () => mention(named) };
  });
  const served = resources
    .map(({ server, uri, name }) => ({
      label: name,
      hint: server,
      icon: <Database size={14} />,
      insert: `@${server}:${name}`,
      attach: async () => {
        const text = await MCP.ResourceText(server, uri);
        quote({ label: `${server}:${name}`, text: `<resource uri=${JSON.stringify(uri)}>\n${text}\n</resource>` });
      },
    }))
    .filter(holds(query));
  return [...files.slice(0, most - Math.min(served.length, 3)), ...served];
}

async function callable(query: string): Promise<Suggestion[]> {
  const [skills, prompts] = await Promise.all([usableSkills(), MCP.Prompts().catch(() => [])]);
  const entry = (label: string, hint: string, icon: ReactNode) => ({ label, hint, icon, insert: `/${label}` });
  return [
    ...skills.map(({ name = "", description = "" }) => entry(name, description, <Sparkles size={14} />)),
    ...prompts.map((prompt) => entry(promptName(prompt), prompt.description, <MessageSquareText size={14} />)),
  ].filter(holds(query));
}

/** Files and MCP resources after @, and skills and MCP prompts after /. */
export function useSuggestions(token: Token | undefined): Suggestion[] {
  const [found, setFound] = useState<{ sign?: string; list: Suggestion[] }>({ list: [] });
  const { sign, query = "" } = token ?? {};
  useEffect(() => {
    if (!sign) return;
    let wanted = true;
    (sign === "@" ? mentionable(query) : callable(query))
      .catch(() => [])
      .then((list) => wanted && setFound({ sign, list: list.slice(0, most) }));
    return () => {
      wanted = false;
    };
  }, [sign, query]);
  return sign && found.sign === sign ? found.list : [];
}

/** The skills that fit what is being typed, once the typing rests. */
export function useMatchingSkills(text: string): string[] {
  const [names, setNames] = useState<string[]>([]);
  const wanted = text.trim().length > 3 && !text.startsWith("/");
  useEffect(() => {
    if (!wanted) return;
    const timer = setTimeout(async () => {
      const skills = await Skills.Suggest(text).catch(() => []);
      setNames(skills.map(({ name = "" }) => name));
    }, 400);
    return () => clearTimeout(timer);
  }, [text, wanted]);
  return wanted ? names : [];
}

/** Adds what a leading /name stands for. A name that is no skill or prompt, such as a path, is only text. */
export async function expandSlash(draft: Draft): Promise<Draft> {
  const slash = parseSlash(draft.text);
  if (!slash) return draft;
  const add = (label: string, text: string) => ({ ...draft, quotes: [...draft.quotes, { label, text }] });
  if ((await usableSkills()).some(({ name }) => name === slash.name)) {
    const inputs = Object.keys(slash.values).length > 0 ? ` and the inputs ${JSON.stringify(slash.values)}` : "";
    return add(
      `${t("skill")}: ${slash.name}`,
      `First call skill_execute with the skillId ${JSON.stringify(slash.name)}${inputs}.`,
    );
  }
  const prompt = (await MCP.Prompts()).find((known) => promptName(known) === slash.name);
  if (!prompt) return draft;
  const [first, second] = (prompt.arguments ?? []).filter(({ name, required }) => required && !(name in slash.values));
  const missing = slash.rest ? second : first;
  if (missing) throw new Error(t("promptArgument", { name: slash.name, argument: missing.name }));
  const values = first ? { ...slash.values, [first.name]: slash.rest } : slash.values;
  return add(slash.name, await MCP.PromptText(prompt.server, prompt.name, values));
}
