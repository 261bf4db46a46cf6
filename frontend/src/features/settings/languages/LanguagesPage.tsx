import { Plus, Trash2 } from "lucide-react";
import type { LanguageServer } from "../../../bridge/languages";
import { setLanguageServers, usePreferences } from "../../../shell/preferences";
import { Button, CommitField, IconButton, Row, Section, Switch, TextField } from "../../../ui";
import { useKept } from "../useKept";
import { t } from "./messages";

const builtIn: Record<string, string | undefined> = {
  go: "Go",
  python: "Python",
  typescript: "TypeScript, JavaScript",
  rust: "Rust",
  c: "C, C++",
};

/** Words, where double quotes keep one with spaces whole. */
const split = (line: string) => [...line.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
const join = (words: string[] = []) => words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ");

function change(name: string, fields: Partial<LanguageServer>) {
  return setLanguageServers((all) =>
    all.some((one) => one.name === name)
      ? all.map((one) => (one.name === name ? { ...one, ...fields } : one))
      : [...all, { name, ...fields }],
  );
}

function Server({ server: { name, command, extensions, off } }: { server: LanguageServer }) {
  const title = builtIn[name] ?? name;
  const remove = () => setLanguageServers((all) => all.filter((one) => one.name !== name));
  return (
    <Row label={title}>
      <div className="hstack">
        {!builtIn[name] && <IconButton icon={Trash2} label={t("remove", { title })} onClick={remove} />}
        {!builtIn[name] && (
          <CommitField
            style={{ width: 110 }}
            aria-label={t("extensionsOf", { title })}
            placeholder=".rb .rake"
            value={join(extensions)}
            onCommit={(line) => change(name, { extensions: split(line.replaceAll(",", " ")) })}
          />
        )}
        <CommitField
          style={{ width: 240 }}
          aria-label={t("commandOf", { title })}
          placeholder={t(builtIn[name] ? "found" : "command")}
          value={join(command)}
          onCommit={(line) => change(name, { command: split(line) })}
        />
        <Switch aria-label={title} checked={!off} onValue={(on) => change(name, { off: !on })} />
      </div>
    </Row>
  );
}

export default function LanguagesPage() {
  const saved = usePreferences((preferences) => preferences.languages) ?? [];
  const [typed, setTyped] = useKept("language");
  const name = typed.trim().toLowerCase();
  const add = () => name && change(name, {}).then(() => setTyped(""));
  const names = [...new Set([...Object.keys(builtIn), ...saved.map((one) => one.name)])];
  return (
    <Section title={t("servers")} hint={t("hint")}>
      {names.map((each) => (
        <Server key={each} server={saved.find((one) => one.name === each) ?? { name: each }} />
      ))}
      <Row label={t("another")} hint={t("anotherHint")}>
        <div className="hstack">
          <TextField aria-label={t("another")} placeholder="ruby" value={typed} onValue={setTyped} onEnter={add} />
          <Button icon={Plus} disabled={!name} onClick={add}>
            {t("add")}
          </Button>
        </div>
      </Row>
    </Section>
  );
}
