import { Database, MessageSquareText, Sparkles } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { Files } from "../../bridge/files";
import { MCP } from "../../bridge/mcp";
import { Runs } from "../../bridge/runs";
import { Skills } from "../../bridge/skills";
import { FileIcon } from "../../ui";
import { baseName, dirName } from "../../ui/paths";
import { mention, quote } from "./draft";
import type { Token } from "./token";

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
  const commands = (await Runs.SlashCommands()).map(({ name, description, skill }) => ({
    label: name,
    hint: description,
    icon: skill ? <Sparkles size={14} /> : <MessageSquareText size={14} />,
    insert: `/${name}`,
  }));
  return commands.filter(holds(query));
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
