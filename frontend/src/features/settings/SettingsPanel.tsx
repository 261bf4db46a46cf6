import { X } from "lucide-react";
import { useEffect } from "react";
import { create } from "zustand";
import { handle, request } from "../../shell/intents";
import { reloadPreferences, usePreferences } from "../../shell/preferences";
import { workbench } from "../../shell/workbench";
import { Boundary, Button, IconButton, Modal, Notice, say } from "../../ui";
import { moveAmongTabs } from "../../ui/Tabs";
import { t } from "./messages";
import { pages } from "./pages";
import "./settings.css";

const usePanel = create(() => ({ open: false, page: "general" }));

function close() {
  (document.activeElement as HTMLElement | null)?.blur(); // a field commits as it is left
  usePanel.setState({ open: false });
}

function show({ page = usePanel.getState().page }: { page?: string }) {
  usePanel.setState({ open: true, page });
  reloadPreferences();
}

function Damage() {
  const { damage, path } = usePreferences();
  if (!damage.text) return null;
  const actions = (
    <>
      {workbench.root && (
        <Button small onClick={() => request("openFile", { path })}>
          {t("openConfig")}
        </Button>
      )}
      <Button small onClick={reloadPreferences}>
        {t("checkAgain")}
      </Button>
    </>
  );
  return (
    <Notice tone="danger" actions={actions}>
      {say(damage)}
    </Notice>
  );
}

export function SettingsPanel() {
  const { open, page } = usePanel();
  useEffect(() => handle("openSettings", show), []);
  useEffect(() => handle("openFile", () => usePanel.getState().open && close()), []);
  const current = pages.find(({ id }) => id === page) ?? pages[0];
  if (!open || !current) return null;
  return (
    <Modal title={t("settings")} className="settings" width={940} onClose={close}>
      <div className="settings-nav">
        <p>{t("settings")}</p>
        <div role="tablist" aria-orientation="vertical" aria-label={t("settings")}>
          {pages.map(({ id, title, icon: Icon }) => (
            <button
              key={id}
              type="button"
              role="tab"
              title={title()}
              aria-selected={id === current.id}
              tabIndex={id === current.id ? 0 : -1}
              data-autofocus={id === current.id || undefined}
              onClick={() => usePanel.setState({ page: id })}
              onKeyDown={moveAmongTabs}
            >
              <Icon size={15} />
              {title()}
            </button>
          ))}
        </div>
      </div>
      <div className="pane spacer">
        <div className="settings-title">
          <h2>{current.title()}</h2>
          <IconButton icon={X} label={t("close")} onClick={close} />
        </div>
        <div key={current.id} className="settings-page" role="tabpanel" aria-label={current.title()}>
          <Damage />
          <Boundary>
            <current.component />
          </Boundary>
        </div>
      </div>
    </Modal>
  );
}
