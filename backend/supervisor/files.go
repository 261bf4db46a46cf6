package supervisor

import (
	"context"

	"loopagent/backend/record/event"
	"loopagent/backend/system/fileops"
	"loopagent/backend/system/textfile"
)

// These are what the person does in the explorer and the editor. Each path is absolute.

func onFile(verb, path string) deed { return deed{kind: event.KindFile, verb: verb, target: path} }

// CreateFile makes an empty file or a folder.
func (s *Supervisor) CreateFile(path string, asFolder bool) error {
	return s.did(fileops.Create(path, asFolder), onFile("create", path))
}

// SaveFile writes a file, if it still has the hash base.
func (s *Supervisor) SaveFile(path string, data []byte, base string) error {
	return s.did(textfile.Write(path, data, base), onFile("save", path))
}

// MoveFile renames or moves, and never replaces.
func (s *Supervisor) MoveFile(ctx context.Context, from, to string) error {
	return s.did(fileops.Move(ctx, from, to), onFile("move to "+to, from))
}

// CopyFile copies to a path, or to a free name beside it, and returns the path of the copy.
func (s *Supervisor) CopyFile(ctx context.Context, from, to string) (string, error) {
	to = fileops.FreeName(to)
	return to, s.did(fileops.Copy(ctx, from, to), onFile("copy from "+from, to))
}

// TrashFile moves to the trash, and returns the id to restore it by.
func (s *Supervisor) TrashFile(ctx context.Context, path string) (string, error) {
	deleted, err := s.Home.Trash().Put(ctx, path)
	return deleted.ID, s.did(err, onFile("delete", path))
}

// UntrashFile brings a deleted file back, and returns its path.
func (s *Supervisor) UntrashFile(ctx context.Context, id string) (string, error) {
	path, err := s.Home.Trash().Restore(ctx, id)
	return path, s.did(err, onFile("restore", path))
}
