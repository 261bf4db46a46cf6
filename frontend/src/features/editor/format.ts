import { Files } from "../../bridge/files";
import { type Choice, holdsAll, pick } from "../../shell/picker";
import { confirm } from "../../ui";
import { baseName } from "../../ui/paths";
import { t } from "./messages";
import type { FileTab } from "./tabs";

const offer = (hint: string, choices: Choice[]) =>
  pick({ hint, choices: async (query) => choices.filter(({ label }) => holdsAll(label, query)) });

function offerNames(hint: string, names: string[], current: string, run: (name: string) => unknown): void {
  const choice = (name: string) => ({ key: name, label: name, run: () => run(name) });
  offer(
    hint,
    names.map((name) => ({ ...choice(name), detail: name === current ? t("current") : undefined })),
  );
}

export async function pickReopening({ file, path, dirty }: FileTab): Promise<void> {
  // The bytes show whether there is a byte order mark.
  const names = (await Files.Encodings()).filter((name) => !name.endsWith("BOM"));
  const question = { title: t("reopenTitle", { name: baseName(path) }), message: t("reopenMessage") };
  offerNames(t("pickEncoding"), names, file.format.style.encoding.split(" with")[0] ?? "", async (name) => {
    if (!dirty || (await confirm({ ...question, action: t("reopen"), danger: true }))) await file.reopenAs(name);
  });
}

async function pickConversion({ file }: FileTab): Promise<void> {
  const names = await Files.Encodings();
  offerNames(t("pickEncoding"), names, file.format.style.encoding, (encoding) => file.save({ encoding }));
}

export function pickEncoding(tab: FileTab): void {
  offer(t("commandEncoding"), [
    { key: "reopen", label: t("reopenWith"), detail: t("reopenHint"), run: () => pickReopening(tab) },
    { key: "save", label: t("saveWith"), detail: t("saveHint"), run: () => pickConversion(tab) },
  ]);
}

export function pickLineEnding({ file }: FileTab): void {
  const { lineEnding } = file.format.style;
  offerNames(t("pickLineEnding"), ["LF", "CRLF"], lineEnding, (lineEnding) => file.save({ lineEnding }));
}
