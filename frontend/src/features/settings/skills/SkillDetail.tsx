import { Share, Trash2 } from "lucide-react";
import { useCallback, useState } from "react";
import { type SkillDetails, Skills } from "../../../bridge/skills";
import { homePath } from "../../../shell/workbench";
import {
  Badge,
  Button,
  confirm,
  ErrorState,
  Loading,
  Markdown,
  Notice,
  Section,
  say,
  Tabs,
  toast,
  toastError,
} from "../../../ui";
import { DetailTitle, Facts } from "../Detail";
import { useLive } from "../useLive";
import { t } from "./messages";
import { SourceEditor } from "./SourceEditor";
import { TrialForm } from "./TrialForm";
import { titleOf, word } from "./words";

export function SkillDetail({ path, edit, onBack }: { path: string; edit?: boolean; onBack: () => void }) {
  const load = useCallback(() => Skills.Details(path), [path]);
  const { value: details, error } = useLive(load, "skills:changed");
  const [chosen, setChosen] = useState(edit ? "SKILL.md" : "overview");
  if (error) {
    return (
      <div className="stacked">
        <DetailTitle title={homePath(path)} back={t("back")} onBack={onBack} />
        <ErrorState error={error} />
      </div>
    );
  }
  if (!details) return <Loading />;

  const { skill, sources } = details;
  const name = titleOf(skill);
  const exportArchive = async () => {
    const archive = await Skills.PickExportPath(t("export"), name);
    if (!archive) return;
    const leftOut = await Skills.Export(path, archive);
    toast(t("exported", { path: archive }), { tone: "success" });
    if (leftOut.length > 0) toast(t("leftOut", { files: leftOut.join(", ") }), { tone: "warning" });
  };
  const remove = async () => {
    const question = { title: t("deleteNamed", { name }), message: t("deleteHint"), action: t("delete"), danger: true };
    if (!(await confirm(question))) return;
    toast(t("deleted", { path: homePath(await Skills.Delete(path)) }));
    onBack();
  };
  const tabs = [
    { value: "overview", label: t("overview") },
    ...sources.map((source) => ({ value: source.name, label: source.name })),
    ...(skill.error ? [] : [{ value: "trial", label: t("trial") }]),
  ];
  const source = sources.find((one) => one.name === chosen);
  return (
    <div className="stacked">
      <DetailTitle title={name} back={t("back")} onBack={onBack}>
        <Badge>{word(skill.scope)}</Badge>
        <span className="spacer" />
        <Button small icon={Share} disabled={!!skill.error} onClick={() => exportArchive().catch(toastError)}>
          {t("export")}
        </Button>
        {skill.scope !== "builtin" && (
          <Button small icon={Trash2} onClick={() => remove().catch(toastError)}>
            {t("delete")}
          </Button>
        )}
      </DetailTitle>
      {skill.error && <Notice tone="danger">{say(skill.why)}</Notice>}
      {details.precedence && <Notice tone="warning">{say(details.precedence)}</Notice>}
      <Tabs label={name} value={chosen} tabs={tabs} onValue={setChosen} />
      {chosen === "overview" && <Overview details={details} />}
      {source && <SourceEditor key={source.name} path={path} source={source} readOnly={skill.scope === "builtin"} />}
      {chosen === "trial" && <TrialForm skill={skill} />}
    </div>
  );
}

function Overview({ details: { skill, sections, body } }: { details: SkillDetails }) {
  return (
    <>
      <p className="selectable">{skill.description}</p>
      {skill.cautions?.map((caution) => (
        <Notice key={caution.text} tone="warning">
          {say(caution)}
        </Notice>
      ))}
      <Facts
        facts={[
          [t("path"), homePath(skill.path)],
          [t("mode"), word(skill.mode)],
          [t("calls"), skill.server && `${skill.server} › ${skill.tool}`],
          [t("version"), skill.version],
          [t("author"), skill.author],
          [t("category"), skill.category],
          [t("tags"), skill.tags?.join(", ")],
        ]}
      />
      <div className="skill-text">
        {sections.length === 0 && <Markdown text={body} />}
        {sections.map(({ kind, text }) => (
          <Section key={kind + text} title={word(kind)}>
            <Markdown text={text} />
          </Section>
        ))}
      </div>
    </>
  );
}
