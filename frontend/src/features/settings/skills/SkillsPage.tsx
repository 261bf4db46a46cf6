import { FileArchive, Plus, SearchX } from "lucide-react";
import { useState } from "react";
import { type Skill, Skills } from "../../../bridge/skills";
import {
  Badge,
  Button,
  Empty,
  ErrorState,
  Loading,
  Notice,
  Select,
  Switch,
  say,
  TextField,
  toast,
  toastError,
} from "../../../ui";
import { useAction } from "../useAction";
import { useLive } from "../useLive";
import { CreateDialog } from "./CreateDialog";
import { t } from "./messages";
import { SkillDetail } from "./SkillDetail";
import { modes, scopes, titleOf, word } from "./words";
import "../cards.css";
import "./skills.css";

function passes(skill: Skill, filter: string, search: string): boolean {
  const state = skill.error || skill.warnings ? "problems" : "";
  const text = [titleOf(skill), skill.description, skill.category, skill.tags, skill.triggers].join(" ").toLowerCase();
  return (
    ["all", skill.scope, skill.mode, state, skill.enabled ? "" : "off"].includes(filter) &&
    search
      .toLowerCase()
      .split(/\s+/)
      .every((part) => text.includes(part))
  );
}

export default function SkillsPage() {
  const { value: skills, error, reload } = useLive(Skills.List, "skills:changed");
  const [search, setSearch] = useState("");
  const [filter, setFilter] = useState("all");
  const [open, setOpen] = useState<{ path: string; edit?: boolean }>();
  const [creating, setCreating] = useState(false);
  const importing = useAction();
  if (error) return <ErrorState error={error} onRetry={reload} />;
  if (!skills) return <Loading />;
  if (open) return <SkillDetail {...open} onBack={() => setOpen(undefined)} />;

  const importArchive = async () => {
    const archive = await Skills.PickArchive(t("import"));
    if (!archive) return;
    const results = await Skills.Import(archive);
    const skipped = results.filter((result) => result.error);
    toast(t("imported", { n: results.length - skipped.length }), { tone: "success" });
    for (const { name, replaced } of results) if (replaced) toast(t("replaced", { name, path: replaced }));
    for (const { precedence } of results) if (precedence) toast(say(precedence), { tone: "warning" });
    if (skipped.length > 0) throw new Error(skipped.map(({ name, why }) => `${name}: ${say(why)}`).join("\n"));
  };
  const filters = (["all", ...scopes, ...modes, "off", "problems"] as const).map((value) => ({
    value,
    label: t(value),
  }));
  const shown = skills.filter((skill) => passes(skill, filter, search));
  return (
    <div className="stacked">
      <p className="card-note">{t("intro")}</p>
      <div className="hstack skills-bar">
        <TextField
          className="spacer"
          aria-label={t("search")}
          placeholder={t("search")}
          onValue={setSearch}
          value={search}
        />
        <Select aria-label={t("filter")} value={filter} options={filters} onValue={setFilter} />
        <Button icon={FileArchive} busy={!!importing.busy} onClick={() => importing.run("import", importArchive)}>
          {t("import")}
        </Button>
        <Button icon={Plus} onClick={() => setCreating(true)}>
          {t("create")}
        </Button>
      </div>
      {importing.error && <Notice tone="danger">{importing.error}</Notice>}
      {shown.length === 0 ? (
        <Empty icon={SearchX} title={t("noMatch")} />
      ) : (
        <ul className="cards skills-list" aria-label={t("skills")}>
          {shown.map((skill) => (
            <SkillCard key={skill.path} skill={skill} onOpen={() => setOpen({ path: skill.path })} />
          ))}
        </ul>
      )}
      {creating && (
        <CreateDialog onClose={() => setCreating(false)} onCreated={(path) => setOpen({ path, edit: true })} />
      )}
    </div>
  );
}

function SkillCard({ skill, onOpen }: { skill: Skill; onOpen: () => void }) {
  const title = titleOf(skill);
  return (
    <li className="card" aria-label={title}>
      <button type="button" className="card-main" onClick={onOpen}>
        <span className="card-title">
          <strong className="truncate">{title}</strong>
          <Badge>{word(skill.scope)}</Badge>
          {skill.mode && skill.mode !== "instructions" && <Badge tone="accent">{word(skill.mode)}</Badge>}
          {skill.overrides && <Badge>{t("overridesCount", { n: skill.overrides.length })}</Badge>}
          {skill.warnings && <Badge tone="warning">{t("warningsCount", { n: skill.warnings.length })}</Badge>}
          {skill.error && <Badge tone="danger">{t("broken")}</Badge>}
        </span>
        <span className="card-note truncate">{say(skill.why) || skill.description}</span>
      </button>
      {!skill.error && (
        <Switch
          aria-label={t("enable", { name: title })}
          checked={skill.enabled}
          onValue={(enabled) => Skills.SetEnabled(skill.path, enabled).catch(toastError)}
        />
      )}
    </li>
  );
}
