package supervisor

import (
	"context"

	"loopagent/backend/record/event"
	"loopagent/backend/system/fileops"
	"loopagent/backend/system/textfile"
)

// These are what the person does in the explorer and the editor. Each path is absolute.

func onFile(verb, path string) deed { return deed{kind: event.KindFile, verb: verb, target: path} }

// edit does and audits something that changes some paths, and keeps any run from counting that as its own.
func (s *Supervisor) edit(d deed, work func() error, paths ...string) error {
	return s.did(s.Home.Checkpoints.ByPerson(work, paths...), d)
}

// CreateFile makes an empty file or a folder.
func (s *Supervisor) CreateFile(path string, asFolder bool) error {
	return s.edit(onFile("create", path), func() error { return fileops.Create(path, asFolder) }, path)
}

// SaveFile writes a file, if it still has the hash base.
func (s *Supervisor) SaveFile(path string, data []byte, base string) error {
	return s.edit(onFile("save", path), func() error { return textfile.Write(path, data, base) }, path)
}

// MoveFile renames or moves, and never replaces.
func (s *Supervisor) MoveFile(ctx context.Context, from, to string) error {
	return s.edit(onFile("move to "+to, from), func() error { return fileops.Move(ctx, from, to) }, from, to)
}

// CopyFile copies to a path, or to a free name beside it, and returns the path of the copy.
func (s *Supervisor) CopyFile(ctx context.Context, from, to string) (string, error) {
	to = fileops.FreeName(to)
	return to, s.edit(onFile("copy from "+from, to), func() error { return fileops.Copy(ctx, from, to) }, to)
}

// TrashFile moves to the trash, and returns the id to restore it by.
func (s *Supervisor) TrashFile(ctx context.Context, path string) (id string, err error) {
	err = s.edit(onFile("delete", path), func() error {
		deleted, err := s.Home.Trash().Put(ctx, path)
		id = deleted.ID
		return err
	}, path)
	return id, err
}

// UntrashFile brings a deleted file back, and returns its path.
func (s *Supervisor) UntrashFile(ctx context.Context, id string) (path string, err error) {
	for _, deleted := range s.Home.Trash().List() {
		if deleted.ID == id {
			path = fileops.FreeName(deleted.Path)
		}
	}
	err = s.edit(onFile("restore", path), func() (err error) {
		path, err = s.Home.Trash().Restore(ctx, id)
		return err
	}, path)
	return path, err
}
