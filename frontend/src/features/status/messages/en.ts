export const en = {
  noFolder: "No folder",
  openFolder: "Open Folder…",
  openRecent: "Open Recent…",
  closeFolder: "Close Folder",
  branch: "Git branch",
  cursor: "Ln {line}, Col {column}",
  goToLine: "Go to line",
  settings: "Settings",
  notifications: "Notifications",
  doNotDisturb: "Do not disturb",
  clear: "Clear all",
  noNotifications: "No notifications",
};
