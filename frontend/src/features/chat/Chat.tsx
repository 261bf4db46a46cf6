/** The right column. It stays mounted while the column is folded. */
export function Chat() {
  return <div className="pane" />;
}
