import { execFileSync } from "node:child_process";

/** Commits a folder's files to a new repository, and returns a way to run git there. */
export function repository(cwd: string): (...args: string[]) => string {
  const git = (...args: string[]) => execFileSync("git", args, { cwd, encoding: "utf8" });
  git("init", "-qb", "main");
  git("config", "user.name", "Ann");
  git("config", "user.email", "ann@example.com");
  git("add", "-A");
  git("commit", "-qm", "start");
  return git;
}
