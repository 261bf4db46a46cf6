import { setWindowPreferences, usePreferences } from "../../shell/preferences";
import { NumberField, Row, Select } from "../../ui";
import { t } from "./messages";

export function AppearanceRows() {
  const { theme, zoom } = usePreferences((preferences) => preferences.window);
  const themes = (["dark", "light", "system"] as const).map((value) => ({ value, label: t(`theme_${value}`) }));
  return (
    <>
      <Row label={t("theme")}>
        <Select<string> value={theme} options={themes} onValue={(theme) => setWindowPreferences({ theme })} />
      </Row>
      <Row label={t("zoom")} hint={t("zoomHint")}>
        <NumberField value={zoom} onCommit={(zoom) => setWindowPreferences({ zoom })} />
      </Row>
    </>
  );
}
