import {
  Braces,
  File,
  FileArchive,
  FileCode,
  FileCog,
  FileImage,
  FileSpreadsheet,
  FileTerminal,
  FileText,
  Folder,
  FolderOpen,
  type LucideIcon,
} from "lucide-react";
import { extension } from "./paths";

const kinds: [LucideIcon, string, string][] = [
  [FileCode, "info", "go mod dart css scss less"],
  [FileCode, "accent", "ts tsx mts c h cc cpp hpp lua"],
  [FileCode, "warning", "js jsx mjs cjs py pyi"],
  [FileCode, "orange", "rs html htm xml java swift svelte"],
  [FileCode, "purple", "cs kt php rb ex hs sql vue"],
  [Braces, "warning", "json jsonc jsonl"],
  [FileTerminal, "success", "sh bash zsh fish ps1 bat cmd"],
  [FileCog, "text-muted", "yml yaml toml ini cfg conf env lock sum gitignore"],
  [FileText, "teal", "md markdown mdx rst"],
  [FileText, "text-muted", "txt log"],
  [FileSpreadsheet, "success", "csv tsv"],
  [FileImage, "purple", "png jpg jpeg gif webp svg ico bmp avif"],
  [FileArchive, "text-muted", "zip gz tgz tar xz 7z"],
];

const byExtension = new Map(
  kinds.flatMap(([Icon, color, list]) => list.split(" ").map((ext) => [ext, { Icon, color }] as const)),
);

export function FileIcon({ path, folder, open }: { path: string; folder?: boolean; open?: boolean }) {
  const { Icon, color } = (!folder && byExtension.get(extension(path))) || {
    Icon: !folder ? File : open ? FolderOpen : Folder,
    color: "text-muted",
  };
  return <Icon size={14} style={{ color: `var(--${color})` }} />;
}
