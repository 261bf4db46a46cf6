package api

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"syscall"
	"time"

	"loopagent/backend/base/phrase"
	"loopagent/backend/supervisor"
	"loopagent/backend/supervisor/host"
	"loopagent/backend/system/fileops"
	"loopagent/backend/system/folder"
	"loopagent/backend/system/search"
	"loopagent/backend/system/watch"
)

// trashRetention is how long a deleted file can be restored.
const trashRetention = 30 * 24 * time.Hour

// Files serves the explorer, the editor and search. A path is relative to the workspace, with slashes; the editor may
// also name a file elsewhere by its absolute path.
type Files struct {
	session *Session

	mu       sync.Mutex
	watcher  *watch.Watcher
	watched  map[string][]string           // how the page spelled each watched path
	tasks    map[string]context.CancelFunc // the search or size under way, by kind
	replaced *supervisor.Replacement       // the last replacement across files, until it is undone

	indexing sync.Mutex
	index    *search.Index
	indexOf  *folder.Folder
	indexAt  time.Time
}

// NewFiles returns the bound struct.
func NewFiles(s *Session) *Files {
	f := &Files{session: s, tasks: map[string]context.CancelFunc{}}
	s.OnWorkspace(func(ws *host.Workspace) {
		f.CancelSearch()
		f.CancelSize()
		f.swapReplaced(nil)
		if ws == nil {
			f.stopWatching()
		} else {
			go ws.Home.Trash().Prune(time.Now().Add(-trashRetention))
		}
	})
	return f
}

// List returns the entries of a folder.
func (f *Files) List(path string) ([]folder.Item, error) {
	ws, abs, err := f.resolve(path)
	if err != nil {
		return nil, err
	}
	return ws.List(abs)
}

// Create makes an empty file or a folder.
func (f *Files) Create(path string, asFolder bool) error {
	_, abs, err := f.entry(path)
	if err != nil {
		return err
	}
	return explain(path, f.session.supervisor.CreateFile(abs, asFolder))
}

// Move renames or moves, and never replaces.
func (f *Files) Move(from, to string) error {
	_, source, err := f.entry(from)
	if err != nil {
		return err
	}
	_, target, err := f.entry(to)
	if err != nil {
		return err
	}
	return explain(to, f.session.supervisor.MoveFile(f.session.Context(), source, target))
}

// FreeName returns path if nothing has that name, and else the name that a copy would get.
func (f *Files) FreeName(path string) (string, error) {
	_, abs, err := f.entry(path)
	if err != nil {
		return "", err
	}
	return filepath.ToSlash(filepath.Join(filepath.Dir(path), filepath.Base(fileops.FreeName(abs)))), nil
}

// Copy copies to the path to, or to a free name beside it, and returns the path of the copy.
func (f *Files) Copy(from, to string) (string, error) {
	_, source, err := f.entry(from)
	if err != nil {
		return "", err
	}
	ws, target, err := f.entry(to)
	if err != nil {
		return "", err
	}
	target, err = f.session.supervisor.CopyFile(f.session.Context(), source, target)
	return ws.Rel(target), err
}

// Delete moves to the trash, and returns the id to restore it by.
func (f *Files) Delete(path string) (string, error) {
	_, abs, err := f.entry(path)
	if err != nil {
		return "", err
	}
	return f.session.supervisor.TrashFile(f.session.Context(), abs)
}

// Deleted lists what the trash holds of this workspace, newest first.
func (f *Files) Deleted() ([]fileops.Deleted, error) {
	ws, _, err := f.resolve("")
	if err != nil {
		return nil, err
	}
	list := []fileops.Deleted{}
	for _, deleted := range f.session.supervisor.Home.Trash().List() {
		if ws.Contains(deleted.Path) {
			deleted.Path = ws.Rel(deleted.Path)
			list = append(list, deleted)
		}
	}
	return list, nil
}

// Restore brings a deleted file back, and returns its path.
func (f *Files) Restore(id string) (string, error) {
	ws, _, err := f.resolve("")
	if err != nil {
		return "", err
	}
	abs, err := f.session.supervisor.UntrashFile(f.session.Context(), id)
	return ws.Rel(abs), err
}

// Size adds up a folder. It ends early at CancelSize or the next Size.
func (f *Files) Size(path string) (folder.Usage, error) {
	_, abs, err := f.resolve(path)
	if err != nil {
		return folder.Usage{}, err
	}
	return folder.Size(f.restart("size"), abs)
}

// CancelSize ends the Size under way.
func (f *Files) CancelSize() { f.restart("size") }

// Reveal shows a file in the system's file manager.
func (f *Files) Reveal(path string) error {
	_, abs, err := f.resolve(path)
	if err != nil {
		return err
	}
	cmd := exec.Command("xdg-open", filepath.Dir(abs))
	switch runtime.GOOS {
	case "darwin":
		cmd = exec.Command("open", "-R", abs)
	case "windows":
		cmd = exec.Command("explorer", "/select,", abs)
	}
	// The file manager is the person's own and outlives us, so it is not in the registry.
	cmd.Env = f.session.supervisor.Home.Procs.Environ()
	if err := cmd.Start(); err != nil {
		return phrase.Errorf("files.fileManager", "opening the file manager: %w", err)
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// Branch is the state of the workspace's repository.
type Branch struct {
	Name string `json:"name"`
	// Head is the file to watch for a change of branch.
	Head string `json:"head"`
}

// Branch returns the checked-out branch. Its name is empty outside a repository.
func (f *Files) Branch() (Branch, error) {
	ws, _, err := f.resolve("")
	if err != nil {
		return Branch{}, err
	}
	name, head := ws.Branch()
	return Branch{name, head}, nil
}

// Watch replaces the folders and files whose changes are sent as "files:changed".
func (f *Files) Watch(paths []string) error {
	ws, _, err := f.resolve("")
	if err != nil {
		return err
	}
	watched, list := map[string][]string{}, make([]string, len(paths))
	for i, path := range paths {
		if list[i] = filepath.FromSlash(path); !filepath.IsAbs(list[i]) {
			list[i] = filepath.Join(ws.Root(), list[i])
		}
		watched[list[i]] = append(watched[list[i]], path)
	}
	f.mu.Lock()
	if f.watcher == nil {
		f.watcher = watch.New(f.changed)
	}
	f.watched = watched
	watcher := f.watcher
	f.mu.Unlock()
	watcher.Set(list)
	return nil
}

func (f *Files) changed(list []string) {
	paths := []string{}
	f.mu.Lock()
	for _, abs := range list {
		paths = append(paths, f.watched[abs]...)
	}
	f.mu.Unlock()
	f.session.Emit("files:changed", paths)
}

func (f *Files) stopWatching() {
	f.mu.Lock()
	watcher := f.watcher
	f.watcher = nil
	f.mu.Unlock()
	if watcher != nil {
		watcher.Close()
	}
}

func (f *Files) resolve(path string) (*folder.Folder, string, error) {
	ws, err := f.session.workspaceNow()
	if err != nil {
		return nil, "", err
	}
	abs, err := ws.Main.Files.Resolve(literal(path))
	return ws.Main.Files, abs, err
}

// entry resolves the subject of an explorer operation: a name under the workspace, and the link itself if it is one.
func (f *Files) entry(path string) (*folder.Folder, string, error) {
	ws, _, err := f.resolve("")
	if err != nil {
		return nil, "", err
	}
	if !filepath.IsLocal(path) || filepath.Clean(path) == "." {
		return nil, "", phrase.Errorf("files.outside", "%q is not a name inside the workspace", path)
	}
	abs, err := ws.ResolveEntry(literal(path))
	return ws, abs, explain(path, err)
}

// explain words the system's refusal of a name, which would else show the call that met it.
func explain(path string, err error) error {
	switch {
	case errors.Is(err, syscall.ENAMETOOLONG):
		return phrase.Errorf("files.nameTooLong", "that name is too long for this disk")
	case errors.Is(err, syscall.ENOTDIR):
		return phrase.Errorf("files.underFile", "%q cannot be made, since a part of it is a file and not a folder", path)
	case errors.Is(err, syscall.EINVAL), errors.Is(err, syscall.EILSEQ):
		return phrase.Errorf("files.badName", "this disk does not take %q as a name", path)
	default:
		return err
	}
}

// literal keeps a file that is really named ~ from being read as the home folder.
func literal(path string) string {
	if filepath.IsLocal(path) {
		return "./" + path
	}
	return path
}

// restart cancels the task of this kind, and returns the context of the next.
func (f *Files) restart(kind string) context.Context {
	f.mu.Lock()
	defer f.mu.Unlock()
	if cancel := f.tasks[kind]; cancel != nil {
		cancel()
	}
	ctx, cancel := context.WithCancel(f.session.Context())
	f.tasks[kind] = cancel
	return ctx
}
