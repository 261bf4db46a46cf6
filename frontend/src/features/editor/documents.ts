import { useDocuments } from "../../shell/documents";
import { newFileTab } from "./actions";
import { fileTabs, putTab, useTabs } from "./tabs";

const tabOf = (path: string) => fileTabs().find((tab) => tab.path === path);

async function load(path: string) {
  const tab = tabOf(path) ?? newFileTab(path);
  putTab(tab);
  await tab.file.sync();
  return tab.file.model;
}

/** Keeps `useDocuments` in step with the tabs. */
export function shareDocuments(): void {
  useDocuments.setState({
    load,
    isDirty: (path) => !!tabOf(path)?.dirty,
    save: async (path) => tabOf(path)?.file.save(),
  });
  useTabs.subscribe(() => {
    const now = fileTabs().flatMap(({ path, file: { model } }) => (model ? [[path, model] as const] : []));
    const { open } = useDocuments.getState();
    if (now.length !== open.size || now.some(([path, model]) => open.get(path) !== model))
      useDocuments.setState({ open: new Map(now) });
  });
}
