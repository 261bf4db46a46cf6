import { create } from "zustand";
import { type SkillSource, Skills } from "../../../bridge/skills";
import { Button, Notice, TextArea, toast } from "../../../ui";
import { useAction } from "../useAction";
import { t } from "./messages";

/** Unsaved edits, by file. They outlast the page, and keep the hash that they started from. */
const useDrafts = create<Record<string, SkillSource | undefined>>(() => ({}));

export function SourceEditor({ path, source, readOnly }: { path: string; source: SkillSource; readOnly: boolean }) {
  const id = `${path}\n${source.name}`;
  const draft = useDrafts((drafts) => drafts[id]);
  const shown = draft ?? source;
  const outdated = shown.hash !== source.hash;
  const { busy, error, run } = useAction();
  const discard = () => useDrafts.setState({ [id]: undefined });
  const save = () =>
    run("save", async () => {
      await Skills.Save(path, { ...source, text: shown.text });
      discard();
      toast(t("saved", { name: source.name }), { tone: "success" });
    });
  return (
    <>
      <TextArea
        mono
        className="skill-source"
        aria-label={source.name}
        readOnly={readOnly}
        value={shown.text}
        onValue={(text) => useDrafts.setState({ [id]: { ...shown, text } })}
      />
      {outdated && !busy && <Notice tone="warning">{t("changedOnDisk")}</Notice>}
      {error && <Notice tone="danger">{error}</Notice>}
      {readOnly ? (
        <p className="card-note">{t("readOnly")}</p>
      ) : (
        <div className="hstack">
          <Button variant="primary" busy={!!busy} disabled={!draft} onClick={save}>
            {t(outdated && !busy ? "overwrite" : "save")}
          </Button>
          <Button variant="ghost" disabled={!draft} onClick={discard}>
            {t("discard")}
          </Button>
        </div>
      )}
    </>
  );
}
