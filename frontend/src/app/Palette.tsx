import { Command as List } from "cmdk";
import { useCallback, useState } from "react";
import type { Choice, Picker } from "../shell/picker";
import { errorText, Modal, useLoad } from "../ui";
import { isComposing } from "../ui/ime";
import { t } from "./messages";

export function Palette({ picker, onClose }: { picker: Picker; onClose: () => void }) {
  const [query, setQuery] = useState(picker.initial ?? "");
  const [selected, setSelected] = useState("");
  const load = useCallback(async () => ({ query, choices: await picker.choices(query) }), [picker, query]);
  const { value, error } = useLoad(load);
  const choices = value?.choices ?? [];
  const pick = (choice?: Choice) => {
    if (!choice) return;
    onClose();
    setTimeout(choice.run, 10); // after the focus has gone back, so that the command can move it
  };
  return (
    <Modal title={t("palette")} className="palette" width={600} onClose={onClose}>
      <List
        label={t("palette")}
        shouldFilter={false}
        loop
        vimBindings={false}
        value={choices.some(({ key }) => key === selected) ? selected : (choices[0]?.key ?? "")}
        onValueChange={setSelected}
      >
        <List.Input
          data-autofocus
          placeholder={picker.hint}
          spellCheck={false}
          value={query}
          onFocus={(event) => event.target.setSelectionRange(picker.selected ? 0 : query.length, query.length)}
          onValueChange={(text) => {
            setQuery(text);
            setSelected("");
          }}
          onKeyDown={(event) => {
            if (isComposing(event.nativeEvent)) event.stopPropagation();
            else if (event.key === "Enter" && value?.query !== query) {
              // Enter came before the results did; the list on show is for an older query.
              event.preventDefault();
              load().then(
                (fresh) => pick(fresh.choices[0]),
                () => {},
              );
            }
          }}
        />
        <List.List label={t("results")} hidden={choices.length === 0}>
          {choices.map((choice) => (
            <List.Item key={choice.key} value={choice.key} onSelect={() => pick(choice)}>
              {choice.icon}
              <span className="truncate">{choice.label}</span>
              <span className="muted truncate spacer">{choice.detail}</span>
              {choice.end}
            </List.Item>
          ))}
        </List.List>
        {choices.length === 0 && (
          <p className="muted" role="status">
            {error ? errorText(error) : t(value ? "noResults" : "searching")}
          </p>
        )}
      </List>
    </Modal>
  );
}
